"""Narrow transformer layers that read an encoded sentence again with some of its words marked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
import torch
from torch import Tensor, nn

from .batching import padded, scaled
from .tuples import MAX_ARGUMENTS, Range

_REACH = 24  # Greater distances are all alike.
_HEAD_WIDTH = 32
_PASS_WORDS = 2048


class Query(NamedTuple):
    sentence: int  # Its row in the batch.
    arguments: tuple[Range, ...]
    predicate: int | None = None


class Marked(NamedTuple):
    """A batch of queries after the layers."""

    states: Tensor  # (queries, words, width)
    mask: Tensor  # (queries, words): not padding
    free: Tensor  # (queries, words): neither padding nor in an argument
    starts: Tensor  # (queries, arguments), -1 where there is no argument


class QueryLayers(nn.Module):
    def __init__(self, input_width: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.input_width = input_width
        self.project = nn.Sequential(nn.Linear(input_width, width), nn.LayerNorm(width))
        self.roles = nn.Embedding(MAX_ARGUMENTS + 1, width)
        # Each word's distance from the predicate, the subject, the object and the last argument.
        self.distances = nn.Embedding(4 * (2 * _REACH + 2), width)
        nn.init.normal_(self.roles.weight, std=0.5)
        nn.init.normal_(self.distances.weight, std=0.2)
        self.layers = nn.ModuleList(_Layer(width, dropout) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    def in_passes(
        self, projected: Tensor, mask: Tensor, queries: Sequence[Query]
    ) -> Iterator[tuple[Marked, Sequence[Query]]]:
        """A part of the queries at a time, which bounds memory."""
        size = max(scaled(_PASS_WORDS, mask.device) // mask.shape[1], 1)
        for start in range(0, len(queries), size):
            part = queries[start : start + size]
            yield self(projected, mask, part), part

    def forward(self, projected: Tensor, mask: Tensor, queries: Sequence[Query]) -> Marked:
        """projected: (sentences, words, width), from `self.project`; mask: (sentences, words)."""
        marks = numpy.array([query.sentence for query in queries]), *_marks(queries, mask.shape[1])
        rows, starts, roles, distances = (torch.from_numpy(a).to(mask.device) for a in marks)
        mask = mask[rows]
        states = self.read(projected, mask, rows, roles, distances)
        return Marked(states, mask, mask & (roles == 0), starts)

    def read(
        self, projected: Tensor, mask: Tensor, rows: Tensor, roles: Tensor, distances: Tensor
    ) -> Tensor:
        """rows: each query's sentence; mask, roles: (queries, words); distances: four for each."""
        padding = torch.where(mask, 0.0, -1e4)[:, None, None]
        return self.attend(projected.index_select(0, rows), padding, roles, distances)

    def attend(
        self, projected: Tensor, padding: Tensor | None, roles: Tensor, distances: Tensor
    ) -> Tensor:
        states = projected + self.roles(roles)
        for distance in distances.unbind(2):
            states = states + self.distances(distance)
        words = torch.arange(states.shape[1], device=states.device)
        offsets = (words[None] - words[:, None]).clamp(-_REACH, _REACH) + _REACH
        for layer in self.layers:
            states = layer(states, offsets, padding)
        return self.norm(states)


def _marks(queries: Sequence[Query], length: int) -> tuple[numpy.ndarray, ...]:
    """The arguments' starts, and each word's role and distances. NumPy is quicker on so little."""
    words = numpy.arange(length)[:, None]
    edges = [[edge for span in query.arguments or [(-1, -1)] for edge in span] for query in queries]
    table = padded(edges, value=-1)
    starts, ends = table[:, ::2], table[:, 1::2]
    inside = (starts[:, None] <= words) & (words < ends[:, None])
    roles = (inside * numpy.arange(1, inside.shape[2] + 1)).max(axis=2)

    landmarks = numpy.array([_landmarks(query) for query in queries])[:, None]
    first, last = landmarks[..., 0], landmarks[..., 1] - 1
    distances = (words - words.clip(first, last)).clip(-_REACH, _REACH)
    distances = numpy.where(first < 0, _REACH + 1, distances) + _REACH
    return starts, roles, distances + numpy.arange(4) * (2 * _REACH + 2)


def _landmarks(query: Query) -> list[Range]:
    absent = (-1, 0)
    predicate = absent if query.predicate is None else (query.predicate, query.predicate + 1)
    subject, second, *_ = *query.arguments, absent, absent
    return [predicate, subject, second, query.arguments[-1] if query.arguments else absent]


class _Layer(nn.Module):
    """A pre-norm transformer layer whose attention knows the distance between two words."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.heads = max(width // _HEAD_WIDTH, 1)
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)
        # Some heads start out looking near, and others far.
        slopes = 0.4 ** torch.arange(self.heads, dtype=torch.float32)
        self.nearness = nn.Parameter(-slopes[:, None] * torch.arange(-_REACH, _REACH + 1).abs())

    def forward(self, states: Tensor, offsets: Tensor, padding: Tensor | None) -> Tensor:
        query, key, value = (
            self.attend(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        bias = self.nearness.index_select(1, offsets.flatten()).unflatten(1, offsets.shape)
        bias = bias if padding is None else bias + padding
        attended = (query @ key.mT * query.shape[3] ** -0.5 + bias).softmax(dim=3) @ value
        states = states + self.dropout(self.merge(attended.transpose(1, 2).flatten(2)))
        return states + self.dropout(self.feed_forward(states))
