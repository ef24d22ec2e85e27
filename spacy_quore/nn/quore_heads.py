"""QuORE's heads (Yang et al., KR 2022): they read a relation's spans, or answer "none"."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy
import torch
from torch import Tensor, nn

from .batching import pad
from .spans import IMPOSSIBLE
from .tuples import Range

OUTSIDE, BEGIN, INSIDE = range(3)
HeadChoice = Literal["sse", "qasl", "both"]


class Answer(NamedTuple):
    spans: list[Range]  # Empty for "none".
    probability: float
    head: str


class Distributions(NamedTuple):
    """Log probabilities."""

    selector: Tensor  # (queries, 2): SSE, QASL
    starts: Tensor  # (queries, words)
    ends: Tensor  # (queries, words)
    tags: Tensor  # (queries, words, 3)
    allowed: Tensor  # (queries, words)

    def likelihood(self, answers: Sequence[Sequence[Range]]) -> Tensor:
        """The log probability of each query's answer, summed over the heads."""
        device = self.tags.device
        tags = pad([_tags(spans, self.tags.shape[1]) for spans in answers], value=0, device=device)
        tagged = self.tags.gather(2, tags[..., None]).sum(dim=(1, 2))
        only = [spans[0] if len(spans) == 1 else (0, 0) for spans in answers]
        start, end = torch.tensor(only, device=device).unbind(1)
        rows = torch.arange(len(answers), device=device)
        single = torch.where(
            end > 0, self.starts[rows, start] + self.ends[rows, end - 1], IMPOSSIBLE
        )
        return (self.selector + torch.stack([single, tagged], dim=1)).logsumexp(dim=1)

    def loss(self, answers: Sequence[Sequence[Range]]) -> Tensor:
        """An answer that no head can give teaches nothing, as when SSE alone meets "none"."""
        likelihood = self.likelihood(answers)
        return -(likelihood * (likelihood > IMPOSSIBLE / 2)).sum()

    def decode(self) -> list[Answer]:
        """The likelier head's best answer."""
        selector, starts, ends, tags, allowed = (part.numpy(force=True) for part in self)
        answers = tagged_spans(viterbi(tags))
        single = (selector[:, 0] > selector[:, 1]) & allowed.any(axis=1)
        if single.any():
            spans = _best_spans(starts[single], ends[single], allowed[single])
            for row, span in zip(single.nonzero()[0], spans, strict=True):
                answers[row] = [span]
        heads = ["sse" if is_single else "qasl" for is_single in single]
        return list(map(Answer, answers, self.likelihood(answers).exp().tolist(), heads))


class QuoreHeads(nn.Module):
    """Single-span extraction (SSE), sequence labelling (QASL) and the selector between them."""

    def __init__(self, width: int, choice: HeadChoice = "both") -> None:
        super().__init__()
        if choice not in get_args(HeadChoice):
            raise ValueError(f"heads must be one of {get_args(HeadChoice)}, got {choice!r}.")
        self.unused = [IMPOSSIBLE * (choice == other) for other in ("qasl", "sse")]
        self.edges = nn.Linear(width, 2)
        self.tags = nn.Linear(width, 3)
        self.selector = nn.Linear(width, 2)

    def forward(self, states: Tensor, summary: Tensor, allowed: Tensor) -> Distributions:
        """states: (queries, words, width); summary: (queries, width); allowed: (queries, words)."""
        barred = ~allowed[..., None]
        edges = self.edges(states).float().masked_fill(barred, IMPOSSIBLE).log_softmax(dim=1)
        only_outside = barred & (torch.arange(3, device=states.device) != OUTSIDE)
        tags = self.tags(states).float().masked_fill(only_outside, IMPOSSIBLE).log_softmax(dim=2)
        selector = self.selector(summary).float()
        if any(self.unused):
            selector = selector.new_tensor(self.unused).expand_as(selector)
        return Distributions(
            selector.log_softmax(dim=1), edges[..., 0], edges[..., 1], tags, allowed
        )


def viterbi(scores: numpy.ndarray) -> numpy.ndarray:
    """The best tags with no I after O or at the start: (batch, words, 3) to (batch, words)."""
    tags = scores.argmax(axis=2)
    # Each word's own best tag is nearly always valid, and then there is nothing to search for.
    stray = tags == INSIDE
    stray[:, 1:] &= tags[:, :-1] == OUTSIDE
    if (invalid := stray.any(axis=1)).any():
        tags[invalid] = _search(scores[invalid])
    return tags


def _search(scores: numpy.ndarray) -> numpy.ndarray:
    """B and I allow the same successors, so two states are enough: outside a span, and in one."""
    batch, words, _ = scores.shape
    outside, within = numpy.zeros(batch), numpy.full(batch, -numpy.inf)
    was_within = numpy.empty((words, batch), dtype=bool)
    continues = numpy.empty((words, batch), dtype=bool)
    for word, step in enumerate(scores.transpose(1, 2, 0)):
        was_within[word] = within > outside
        best = numpy.maximum(outside, within)
        begun, continued = best + step[BEGIN], within + step[INSIDE]
        continues[word] = continued > begun
        outside, within = best + step[OUTSIDE], numpy.maximum(begun, continued)
    tags = numpy.empty((batch, words), dtype=int)
    state = within > outside
    for word in reversed(range(words)):
        inside = state & continues[word]
        tags[:, word] = state * BEGIN + inside * (INSIDE - BEGIN)
        state = inside | was_within[word]
    return tags


def tagged_spans(tags: numpy.ndarray) -> list[list[Range]]:
    """The spans in each row of valid tags."""
    closing = tags != OUTSIDE
    closing[:, :-1] &= tags[:, 1:] != INSIDE
    rows, starts = numpy.nonzero(tags == BEGIN)
    _, lasts = closing.nonzero()
    spans: list[list[Range]] = [[] for _ in tags]
    for row, start, last in zip(rows.tolist(), starts.tolist(), lasts.tolist(), strict=True):
        spans[row].append((start, last + 1))
    return spans


def _best_spans(starts: numpy.ndarray, ends: numpy.ndarray, allowed: numpy.ndarray) -> list[Range]:
    """Each row's likeliest span of allowed words."""
    barred = (~allowed).cumsum(axis=1)
    unbroken = numpy.triu(barred[:, :, None] == barred[:, None])
    pairs = numpy.where(unbroken, starts[:, :, None] + ends[:, None], IMPOSSIBLE)
    firsts, lasts = numpy.divmod(pairs.reshape(len(pairs), -1).argmax(axis=1), allowed.shape[1])
    return list(zip(firsts.tolist(), (lasts + 1).tolist(), strict=True))


def _tags(spans: Sequence[Range], words: int) -> list[int]:
    tags = [OUTSIDE] * words
    for start, end in spans:
        tags[start:end] = [BEGIN] + [INSIDE] * (end - start - 1)
    return tags
