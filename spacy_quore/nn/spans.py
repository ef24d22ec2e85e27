"""Scoring every span of a sentence, and choosing among them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy
import torch
from torch import Tensor, nn

from .tuples import Range, overlap

IMPOSSIBLE = -1e4
_RANK = 32
_LEAST_PROBABILITY = 0.02


class SpanScorer(nn.Module):
    """Scores spans by their first word, last word, both together, and length."""

    def __init__(self, width: int, roles: int) -> None:
        super().__init__()
        self.roles = roles
        self.edges = nn.Linear(width, 2 * roles * (_RANK + 1))
        self.lengths = nn.Parameter(torch.zeros(roles, 32))

    def forward(self, states: Tensor, allowed: Tensor) -> Tensor:
        """Logits of shape (batch, roles, first word, last word) for spans of allowed words."""
        starts, ends = self.edges(states).unflatten(2, (2, self.roles, -1)).permute(2, 0, 3, 1, 4)
        together = (starts[..., 1:] @ ends[..., 1:].mT).float() * _RANK**-0.5
        words = torch.arange(states.shape[1], device=states.device)
        length = words[None] - words[:, None]
        # Nearly every span is no argument, so all start out unlikely.
        prior = self.lengths[:, length.clamp(0, self.lengths.shape[1] - 1)] - 6
        scores = together + 2 * (starts[..., :1].float() + ends[..., :1].mT.float()) + prior
        barred = (~allowed).cumsum(dim=1)
        valid = (barred[:, :, None] == barred[:, None]) & allowed[:, :, None] & (length >= 0)
        return scores.masked_fill(~valid[:, None], IMPOSSIBLE)


class Choice(NamedTuple):
    span: Range
    probability: float  # That exactly this span has the role.
    presence: float  # That its words have the role, whatever the edges.


class Tiling:
    """Spans that cannot overlap: each word chooses one of the spans that cover it, or none.

    Rival edges for one argument then share their probability, and do not each look unlikely.
    """

    def __init__(self, scores: Tensor) -> None:
        """scores: (batch, roles, first word, last word)"""
        self.scores = scores.clamp(max=60)
        reaching = self.scores.clamp(min=-60).exp().flip(3).cumsum(3).flip(3)
        self.covering = reaching.triu().sum(dim=2)  # (batch, roles, words)
        self.log_total = self.covering.sum(dim=1).log1p()  # (batch, words)

    def loss(self, gold: Sequence[Sequence[tuple[int, Range]]]) -> Tensor:
        """gold: for each row, its (role, span) pairs. Of two that overlap, the first counts."""
        cells = []
        for row, spans in enumerate(gold):
            taken: list[Range] = []
            for role, span in spans:
                if not any(overlap(span, other) for other in taken):
                    taken.append(span)
                    cells.append((row, role, span[0], span[1] - 1))
        index = torch.tensor(cells, dtype=torch.long, device=self.scores.device).view(-1, 4)
        scores = self.scores[index.unbind(1)]
        words = (index[:, 3] - index[:, 2] + 1) * (scores > IMPOSSIBLE)
        return self.log_total.sum() - (scores * words).sum()

    def decode(self) -> list[list[list[Choice]]]:
        """For each row and role, spans that overlap no likelier one, the likeliest first."""
        # A span's score bounds its log probability, so only a few spans need a closer look.
        cells = (self.scores > math.log(_LEAST_PROBABILITY)).nonzero(as_tuple=True)
        rows, roles, firsts, lasts, scores, log_total, covering = (
            part.numpy(force=True)
            for part in (*cells, self.scores[cells], self.log_total, self.covering)
        )
        words = numpy.arange(log_total.shape[1])
        inside = (firsts[:, None] <= words) & (words <= lasts[:, None])
        shares = inside / (lasts - firsts + 1)[:, None]
        probabilities = numpy.exp(scores - (shares * log_total[rows]).sum(axis=1))
        presence = (shares * covering[rows, roles] / numpy.exp(log_total[rows])).sum(axis=1)
        likely = probabilities > _LEAST_PROBABILITY
        columns = (probabilities, presence, rows, roles, firsts, lasts)
        candidates = zip(*(column[likely].tolist() for column in columns), strict=True)
        batch, role_count = self.scores.shape[:2]
        chosen: list[list[list[Choice]]] = [[[] for _ in range(role_count)] for _ in range(batch)]
        for probability, present, row, role, first, last in sorted(candidates, reverse=True):
            span = (first, last + 1)
            if not any(overlap(span, other.span) for rivals in chosen[row] for other in rivals):
                chosen[row][role].append(Choice(span, min(probability, 1.0), min(present, 1.0)))
        return chosen
