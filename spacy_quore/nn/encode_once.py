"""The default network of `quore_relation`: a sentence is encoded once and asked many times.

A tuple grows from its predicate word. One query finds that word's subjects and objects; each
further query reads the relation between the arguments so far, and finds the next one.
"""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from .query_layers import Query, QueryLayers
from .spans import Choice, SpanScorer, Tiling
from .tuple_reader import SPAN_LOSS_WEIGHT, Reading, Target, TupleReader
from .tuples import MAX_ARGUMENTS, Lesson, Questions, Range, WordTuple, overlap, positions
from .weights import Network

MAX_CANDIDATES = 256  # For one window, at each step.
_SUBJECT, _OBJECT = range(2)


class EncodeOnce(Network):
    """Every method takes vectors (windows, words, input width) and their mask (windows, words)."""

    input_layers = ("predicates.0", "layers.project.0")

    def __init__(self, *, input_width: int, width: int, depth: int, dropout: float) -> None:
        super().__init__(input_width=input_width, width=width, depth=depth, dropout=dropout)
        self.predicates = nn.Sequential(
            nn.Linear(input_width, width), nn.GELU(), nn.Linear(width, 1)
        )
        self.layers = QueryLayers(input_width, width, depth, dropout)
        self.openings = SpanScorer(width, roles=2)
        self.reader = TupleReader(width)

    def extract(
        self, vectors: Tensor, mask: Tensor, words: Sequence[list[str]], *, threshold: float
    ) -> list[list[WordTuple]]:
        """Each window's tuples."""
        projected = self.layers.project(vectors)
        predicates = self.predicates(vectors)[..., 0].float().sigmoid() * mask
        likely = predicates > threshold
        queries = [Query(row, (), word) for row, word in likely.nonzero().tolist()]
        choices = [
            choice
            for marked, _ in self.layers.in_passes(projected, mask, queries)
            for choice in Tiling(self.openings(marked.states, marked.mask)).decode()
        ]
        growing = {
            query._replace(arguments=(subject.span, other.span)): score
            for query, chance, roles in zip(
                queries, predicates[likely].tolist(), choices, strict=True
            )
            for subject, other in product(*roles)
            if (score := chance * _confidence(subject) * _confidence(other)) > threshold
        }
        found: dict[Query, WordTuple] = {}
        while growing:
            scores, growing = _capped(growing), {}
            for query, (answer, following) in zip(
                scores, self._read(projected, mask, list(scores)), strict=True
            ):
                if not answer.spans:
                    continue
                # The score is the core triple's; later arguments inherit it.
                score = scores[query] * (answer.score if len(query.arguments) == 2 else 1)
                if score <= threshold:
                    continue
                found[query] = replace(answer, score=score)
                for choice in following:
                    if choice.presence > 0.5 and len(query.arguments) < MAX_ARGUMENTS:
                        growing[query._replace(arguments=(*query.arguments, choice.span))] = score
        return _distinct(found, len(words))

    def answer(
        self, vectors: Tensor, mask: Tensor, asked: Sequence[Questions]
    ) -> list[list[WordTuple]]:
        """For each window, the relation between each of its tuples of arguments."""
        queries = [Query(row, one) for row, (_, many) in enumerate(asked) for one in many]
        readings = iter(self._read(self.layers.project(vectors), mask, queries))
        return [[next(readings).answer for _ in many] for _, many in asked]

    def loss(self, vectors: Tensor, mask: Tensor, lessons: Sequence[Lesson]) -> Tensor:
        projected = self.layers.project(vectors)
        gold = {
            Query(row, (), word): tuples
            for row, lesson in enumerate(lessons)
            for word, tuples in by_predicate(lesson.tuples).items()
            if lesson.complete
        }
        logits = self.predicates(vectors)[..., 0].float()
        wanted = torch.zeros_like(logits)
        for query in gold:
            wanted[query.sentence, query.predicate] = 1
        weight = mask * logits.new_tensor([lesson.complete for lesson in lessons])[:, None]
        loss = functional.binary_cross_entropy_with_logits(logits, wanted, weight, reduction="sum")

        targets: list[tuple[Query, Target]] = []
        for marked, part in self.layers.in_passes(projected, mask, list(gold)):
            tiling = Tiling(self.openings(marked.states, marked.mask))
            roles = [[pair for t in gold[q] for pair in enumerate(t.arguments[:2])] for q in part]
            loss = loss + SPAN_LOSS_WEIGHT * tiling.loss(roles)
            with torch.no_grad():
                proposals = tiling.decode()
            for query, proposed in zip(part, proposals, strict=True):
                targets += _steps(query, gold[query])
                targets += _mistakes(query, gold[query], proposed)
        for row, lesson in enumerate(lessons):
            targets += [(Query(row, answer.arguments), Target(answer)) for answer in lesson.queries]
        remaining = (target for _, target in targets)
        for marked, part in self.layers.in_passes(projected, mask, [query for query, _ in targets]):
            loss = loss + self.reader.loss(marked, [next(remaining) for _ in part])
        return loss

    def _read(self, projected: Tensor, mask: Tensor, queries: list[Query]) -> list[Reading]:
        return [
            reading
            for marked, part in self.layers.in_passes(projected, mask, queries)
            for reading in self.reader.read(marked, [query.arguments for query in part])
        ]


def by_predicate(tuples: Sequence[WordTuple]) -> dict[int, list[WordTuple]]:
    """Group tuples under a word of their first spans: the first that no earlier relation has.

    So "will roast and ship" has the predicates "will" and "ship", and no parser is needed.
    """
    relations = defaultdict(list)
    for found in tuples:
        relations[tuple(positions(next(slot for slot in found.slots if slot)))].append(found)
    groups: dict[int, list[WordTuple]] = defaultdict(list)
    taken: set[int] = set()
    for words in sorted(relations):
        groups[next((word for word in words if word not in taken), words[0])] += relations[words]
        taken.update(words)
    return groups


def _steps(predicate: Query, tuples: list[WordTuple]) -> list[tuple[Query, Target]]:
    """The queries by which the tuples grow."""
    answers = {}
    following: dict[tuple[Range, ...], list[Range]] = defaultdict(list)
    for found in tuples:
        for size in range(2, len(found.arguments) + 1):
            arguments = found.arguments[:size]
            slots = (*found.slots[: size - 1], found.slots[-1])
            answers[arguments] = replace(found, arguments=arguments, slots=slots)
            following[arguments] += found.arguments[size : size + 1]
    return [
        (predicate._replace(arguments=arguments), Target(answer, following[arguments]))
        for arguments, answer in answers.items()
    ]


def _mistakes(
    predicate: Query, tuples: list[WordTuple], proposed: list[list[Choice]]
) -> list[tuple[Query, Target]]:
    """At most one proposed pair that is wrong in more than its edges."""
    wrong = [
        pair
        for pair in product(*([choice.span for choice in role] for role in proposed))
        if not any(all(map(overlap, pair, found.arguments)) for found in tuples)
    ]
    pairs = random.sample(wrong, min(len(wrong), 1))
    return [(predicate._replace(arguments=pair), Target(WordTuple(pair))) for pair in pairs]


def _confidence(choice: Choice) -> float:
    """Between the two probabilities, since an argument with a doubtful edge is still of use."""
    return (choice.probability * choice.presence) ** 0.5


def _capped(scores: dict[Query, float]) -> dict[Query, float]:
    kept = {}
    counts: Counter[int] = Counter()
    for query in sorted(scores, key=scores.__getitem__, reverse=True):
        counts[query.sentence] += 1
        if counts[query.sentence] <= MAX_CANDIDATES:
            kept[query] = scores[query]
    if len(kept) < len(scores):
        warnings.warn(
            f"A sentence has more than {MAX_CANDIDATES} candidate tuples. Only the likeliest "
            "were read; split the sentence to get them all.",
            stacklevel=2,
        )
    return kept


def _distinct(found: dict[Query, WordTuple], windows: int) -> list[list[WordTuple]]:
    """Drop each tuple that grew further, or that a likelier predicate word already gave."""
    kept: list[list[tuple[int | None, WordTuple]]] = [[] for _ in range(windows)]
    # Tuples with one core have one score. The longest come first, and then those in text order.
    for query in sorted(found, key=lambda q: (-found[q].score, -len(q.arguments), q.arguments)):
        candidate = found[query]
        if not any(
            (_shortens if word == query.predicate else _same_fact)(candidate, other)
            for word, other in kept[query.sentence]
        ):
            kept[query.sentence].append((query.predicate, candidate))
    return [[found for _, found in window] for window in kept]


def _shortens(a: WordTuple, b: WordTuple) -> bool:
    return a.arguments[:2] == b.arguments[:2] and all(
        any(overlap(ours, theirs) for theirs in b.arguments[2:]) for ours in a.arguments[2:]
    )


def _same_fact(a: WordTuple, b: WordTuple) -> bool:
    if not all(map(overlap, a.arguments[:2], b.arguments[:2])):
        return False
    ours, theirs = set(positions(a.slots[0])), set(positions(b.slots[0]))
    return ours <= theirs or theirs <= ours
