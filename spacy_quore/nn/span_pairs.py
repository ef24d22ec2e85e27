"""The default network of `implicit_tuple`: two spans of the sentence, and a written relation."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from .phrase_writer import PhraseWriter
from .query_layers import Query, QueryLayers
from .spans import SpanScorer
from .tuples import Lesson, Range, WordTuple, overlap
from .weights import Network


class SpanPairs(Network):
    """Finds subjects, then each one's objects, then each pair's phrase.

    Spans are judged one by one because they nest: Powell is "Fed chair", and works for "Fed".
    Every method takes vectors (windows, words, input width) and their mask (windows, words).
    """

    input_layers = ("before_subjects.0", "layers.project.0")

    def __init__(
        self, *, input_width: int, width: int, depth: int, dropout: float, vocabulary: list[str]
    ) -> None:
        super().__init__(
            input_width=input_width,
            width=width,
            depth=depth,
            dropout=dropout,
            vocabulary=vocabulary,
        )
        self.before_subjects = nn.Sequential(
            nn.Linear(input_width, width), nn.GELU(), nn.LayerNorm(width)
        )
        self.subjects = SpanScorer(width, roles=1)
        self.layers = QueryLayers(input_width, width, depth, dropout)
        self.objects = SpanScorer(width, roles=1)
        self.pair = nn.Sequential(nn.Linear(4 * width, width), nn.Tanh())
        self.object_marks = nn.Embedding(9, width)
        self.writer = PhraseWriter(vocabulary, width, dropout)

    @classmethod
    def untrained(cls, lessons: Sequence[Lesson], **settings: Any) -> Self:
        return cls(vocabulary=_vocabulary(lessons), **settings)

    def grow_vocabulary(self, lessons: Sequence[Lesson]) -> list[str]:
        """Make a trained network ready to learn these lessons' phrases. Returns the new words."""
        words = [word for word in _vocabulary(lessons) if word not in self.writer.ids]
        self.writer.add_words(words)
        self.settings["vocabulary"] = [*self.settings["vocabulary"], *words]
        return words

    def extract(
        self, vectors: Tensor, mask: Tensor, words: Sequence[list[str]], *, threshold: float
    ) -> list[list[WordTuple]]:
        """Each window's tuples."""
        likely = _above(self._subject_scores(vectors, mask).sigmoid(), threshold)
        subjects = {Query(row, (span,)): chance for row, span, chance in likely}
        found: list[list[WordTuple]] = [[] for _ in words]
        for marked, part in self.layers.in_passes(
            self.layers.project(vectors), mask, list(subjects)
        ):
            chances = vectors.new_tensor([subjects[query] for query in part])[:, None, None]
            objects = self.objects(marked.states, marked.mask)[:, 0].sigmoid() * chances
            if not (candidates := _above(objects, threshold)):
                continue
            rows = [row for row, *_ in candidates]
            pairs = [(part[row].arguments[0], span) for row, span, _ in candidates]
            prompts = self._prompts(marked.states[rows], pairs)
            sentences = [words[part[row].sentence] for row in rows]
            phrases = self.writer.write(*prompts, marked.mask[rows], sentences)
            for (row, _, chance), pair, (phrase, fit) in zip(
                candidates, pairs, phrases, strict=True
            ):
                if phrase and (score := chance * fit) > threshold and pair[0] != pair[1]:
                    found[part[row].sentence].append(WordTuple(pair, phrase=phrase, score=score))
        return [_distinct(tuples) for tuples in found]

    def loss(self, vectors: Tensor, mask: Tensor, lessons: Sequence[Lesson]) -> Tensor:
        gold = [
            (Query(row, t.arguments[:1]), t)
            for row, lesson in enumerate(lessons)
            for t in lesson.tuples
        ]
        scores = self._subject_scores(vectors, mask)
        complete = [lesson.complete for lesson in lessons]
        loss = _span_loss(scores, [(q.sentence, q.arguments[0]) for q, _ in gold], complete)
        if not gold:
            return loss
        queries = list(dict.fromkeys(query for query, _ in gold))
        rows = [queries.index(query) for query, _ in gold]
        marked = self.layers(self.layers.project(vectors), mask, queries)
        scores = self.objects(marked.states, marked.mask)[:, 0]
        objects = [(row, found.arguments[1]) for row, (_, found) in zip(rows, gold, strict=True)]
        loss = loss + _span_loss(scores, objects, [complete[query.sentence] for query in queries])
        return loss + self.writer.loss(
            *self._prompts(marked.states[rows], [found.arguments[:2] for _, found in gold]),
            marked.mask[rows],
            [lessons[query.sentence].words for query, _ in gold],
            [found.phrase or "" for _, found in gold],
        )

    def _subject_scores(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.subjects(self.before_subjects(vectors), mask)[:, 0]

    def _prompts(self, states: Tensor, pairs: Sequence[tuple[Range, ...]]) -> tuple[Tensor, Tensor]:
        """A vector for each pair, and its sentence's states with the object marked as well."""
        edges = torch.tensor(
            [(a, b - 1, c, d - 1) for (a, b), (c, d) in pairs], device=states.device
        )
        ends = states.gather(1, edges[..., None].expand(-1, -1, states.shape[2]))
        words = torch.arange(states.shape[1], device=states.device)
        distance = (words - words.clamp(edges[:, 2:3], edges[:, 3:])).clamp(-4, 4)
        return self.pair(ends.flatten(1)), states + self.object_marks(distance + 4)


def _vocabulary(lessons: Sequence[Lesson]) -> list[str]:
    """The phrases' words. One seen only once, where it could be copied, is left out."""
    counts: Counter[str] = Counter()
    for lesson in lessons:
        present = {word.lower() for word in lesson.words}
        for word in " ".join(found.phrase or "" for found in lesson.tuples).lower().split():
            counts[word] += 1 if word in present else 2
    return sorted(word for word, count in counts.items() if count > 1)


def _above(probabilities: Tensor, threshold: float) -> list[tuple[int, Range, float]]:
    """The likely spans, at most one for each last word, which bounds their number."""
    best, firsts = probabilities.max(dim=1)
    likely = best > threshold
    cells = zip(
        likely.nonzero().tolist(), firsts[likely].tolist(), best[likely].tolist(), strict=True
    )
    return [(row, (first, last + 1), probability) for (row, last), first, probability in cells]


def _span_loss(scores: Tensor, gold: list[tuple[int, Range]], complete: list[bool]) -> Tensor:
    """In a row that is not complete, only the gold spans count."""
    wanted = torch.zeros_like(scores)
    for row, (start, end) in gold:
        wanted[row, start, end - 1] = 1
    weight = torch.maximum(wanted, scores.new_tensor(complete)[:, None, None])
    return functional.binary_cross_entropy_with_logits(scores, wanted, weight, reduction="sum")


def _distinct(tuples: list[WordTuple]) -> list[WordTuple]:
    """Of tuples that differ only in their arguments' edges, keep the likeliest."""
    kept: list[WordTuple] = []
    for found in sorted(tuples, key=lambda found: -found.score):
        rivals = [other for other in kept if other.phrase == found.phrase]
        if not any(all(map(overlap, found.arguments, other.arguments)) for other in rivals):
            kept.append(found)
    return kept
