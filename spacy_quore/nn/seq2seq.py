"""Beckerman and Christakis's network: it translates a sentence into a tuple, word by word."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batching import pad
from .precision import lstm_precision
from .spans import IMPOSSIBLE
from .tuples import WordTuple, find_words, overlap
from .weights import Network

MAX_STEPS = 40
_RESERVED = 3
_UNKNOWN, _SEPARATOR, _END = range(_RESERVED)  # The end also starts the decoder.
_PADDING = -1

Parts = tuple[tuple[str, ...], ...]  # The lower-case words of subject, relation and object.
Memory = tuple[Tensor, Tensor]  # An LSTM's two states, each (depth, rows, width).


class Translation(NamedTuple):
    """A sentence's words, and the tuples to write for it."""

    words: list[str]
    tuples: list[Parts]


class Hypothesis(NamedTuple):
    parts: Parts
    log_likelihood: float

    @property
    def score(self) -> float:
        """The mean probability of a step. That of a whole tuple is too small for any threshold."""
        return math.exp(self.log_likelihood / sum(len(part) + 1 for part in self.parts))


class Seq2Seq(Network):
    """An LSTM encoder and decoder with general attention (Luong et al., 2015), blind to case.

    The attention is not fed back, so that training can run the decoder in one call.
    """

    def __init__(
        self,
        *,
        width: int,
        depth: int,
        dropout: float,
        beam: int,
        sources: list[str],
        targets: list[str],
    ) -> None:
        super().__init__(
            width=width, depth=depth, dropout=dropout, beam=beam, sources=sources, targets=targets
        )
        self.beam, self.targets = beam, targets
        self.source_ids = {word: index for index, word in enumerate(sources, _RESERVED)}
        self.target_ids = {word: index for index, word in enumerate(targets, _RESERVED)}
        self.embed_source = nn.Embedding(_RESERVED + len(sources), width)
        self.embed_target = nn.Embedding(_RESERVED + len(targets), width)
        self.encoder = nn.LSTM(width, width, depth, dropout=dropout, batch_first=True)
        self.decoder = nn.LSTM(width, width, depth, dropout=dropout, batch_first=True)
        self.attend = nn.Linear(width, width, bias=False)
        self.combine = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Dropout(dropout))
        self.generate = nn.Linear(width, _RESERVED + len(targets))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)  # As in OpenNMT, which the paper used.

    @classmethod
    def untrained(cls, lessons: Sequence[Translation], **settings: Any) -> Self:
        sources = _vocabulary(lesson.words for lesson in lessons)
        targets = _vocabulary(p for lesson in lessons for parts in lesson.tuples for p in parts)
        return cls(sources=sources, targets=targets, **settings)

    def loss(self, lessons: Sequence[Translation]) -> Tensor:
        """Each tuple is a training pair of its own."""
        states, mask, (hidden, cell) = self._encode([lesson.words for lesson in lessons])
        rows = [row for row, lesson in enumerate(lessons) for _ in lesson.tuples]
        ids = [[_END, *self._number(parts)] for lesson in lessons for parts in lesson.tuples]
        gold = pad(ids, value=_PADDING, device=self.device)
        queries, _ = self._decode(gold[:, :-1].clamp(min=0), (hidden[:, rows], cell[:, rows]))
        outputs, _ = self._read(queries, states[rows], mask[rows])
        real = gold[:, 1:] != _PADDING
        scores = self.generate(outputs[real])
        return functional.cross_entropy(scores, gold[:, 1:][real], reduction="sum")

    def write(self, sentences: Sequence[list[str]]) -> list[list[Hypothesis]]:
        """Each sentence's distinct tuples, the likeliest first."""
        found = []
        for words, beam in zip(sentences, self._search(sentences), strict=True):
            best: dict[Parts, float] = {}
            for steps, log_likelihood in beam:
                if parts := self._spell(steps, words):
                    best.setdefault(parts, log_likelihood)
            found.append([Hypothesis(*item) for item in best.items()])
        return found

    def extract(self, sentences: Sequence[list[str]], *, threshold: float) -> list[list[WordTuple]]:
        """Those of each sentence's tuples whose two arguments are in it."""
        return [
            [found for found in _located(hypotheses, words) if found.score > threshold]
            for words, hypotheses in zip(sentences, self.write(sentences), strict=True)
        ]

    def _search(self, sentences: Sequence[list[str]]) -> Iterator[Iterator[tuple[list, float]]]:
        """Each sentence's beam: steps of (word, most attended position), and a log-likelihood."""
        states, mask, (hidden, cell) = self._encode(sentences)
        count, size = len(sentences), self.generate.out_features
        rows = torch.arange(count, device=self.device)[:, None]
        # The beam starts with one entry, and grows to its width.
        totals = states.new_zeros(count, 1)
        words = torch.full_like(rows, _END)
        ended = torch.zeros_like(words, dtype=torch.bool)
        steps = rows.new_empty(count, 1, 0, 2)
        # An entry that has ended can only stay so, at no cost.
        stay = states.new_full((size,), -math.inf).index_fill(0, rows.new_tensor(_END), 0)
        while steps.shape[2] < MAX_STEPS and not ended.all():
            entries = words.shape[1]
            queries, (hidden, cell) = self._decode(words.view(-1, 1), (hidden, cell))
            outputs, attention = self._read(queries.view(count, entries, -1), states, mask)
            scores = stay.where(ended[..., None], self.generate(outputs).log_softmax(dim=2))
            candidates = (totals[..., None] + scores).flatten(1)
            totals, best = candidates.topk(min(self.beam, candidates.shape[1]))
            parents, words = best // size, best % size
            step = torch.stack([words, attention.argmax(dim=2)[rows, parents]], dim=2)
            steps = torch.cat([steps[rows, parents], step[:, :, None]], dim=2)
            kept = (rows * entries + parents).flatten()
            hidden, cell, ended = hidden[:, kept], cell[:, kept], words == _END
        for beam, log_likelihoods in zip(steps.tolist(), totals.tolist(), strict=True):
            yield zip(beam, log_likelihoods, strict=True)

    def _encode(self, sentences: Sequence[list[str]]) -> tuple[Tensor, Tensor, Memory]:
        """States (sentences, words, width), their mask, and the memory after each last word."""
        rows = [[self.source_ids.get(w.lower(), _UNKNOWN) for w in words] for words in sentences]
        ids = pad(rows, value=_PADDING, device=self.device)
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embed_source(ids.clamp(min=0)),
            list(map(len, rows)),
            batch_first=True,
            enforce_sorted=False,
        )
        with lstm_precision(self.device):
            packed, memory = self.encoder(packed)
        states, _ = nn.utils.rnn.pad_packed_sequence(packed, batch_first=True)
        return states.float(), ids != _PADDING, memory

    def _decode(self, previous: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        with lstm_precision(self.device):
            queries, memory = self.decoder(self.embed_target(previous), memory)
        return queries.float(), memory

    def _read(self, queries: Tensor, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Outputs (sentences, queries, width), and the attention (sentences, queries, words)."""
        scores = self.attend(queries) @ states.mT
        attention = scores.masked_fill(~mask[:, None], IMPOSSIBLE).softmax(dim=2)
        return self.combine(torch.cat([attention @ states, queries], dim=2)), attention

    def _number(self, parts: Parts) -> Iterator[int]:
        for part, mark in zip(parts, (_SEPARATOR, _SEPARATOR, _END), strict=True):
            yield from (self.target_ids.get(word, _UNKNOWN) for word in part)
            yield mark

    def _spell(self, steps: list[list[int]], words: list[str]) -> Parts | None:
        """None unless the steps are three parts and an end. An unknown word is copied."""
        parts = tuple(
            tuple(
                words[position].lower() if word == _UNKNOWN else self.targets[word - _RESERVED]
                for word, position in run
            )
            for is_mark, run in groupby(steps, lambda step: step[0] in (_SEPARATOR, _END))
            if not is_mark
        )
        return parts if len(parts) == 3 and steps[-1][0] == _END else None


def _located(hypotheses: list[Hypothesis], words: list[str]) -> Iterator[WordTuple]:
    for hypothesis in hypotheses:
        subject, relation, target = hypothesis.parts
        first, second = find_words(subject, words), find_words(target, words)
        if first and second and not overlap(first, second):
            yield WordTuple((first, second), phrase=" ".join(relation), score=hypothesis.score)


def _vocabulary(texts: Iterable[Iterable[str]]) -> list[str]:
    """A word that was seen once stays unknown, which teaches the network what to do with those."""
    counts = Counter(word.lower() for words in texts for word in words)
    return sorted(word for word, count in counts.items() if count > 1)
