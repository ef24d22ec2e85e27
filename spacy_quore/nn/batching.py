"""Batches of similar lengths, which waste little work on padding."""

from collections.abc import Iterator, Sequence

import numpy
import torch
from torch import Tensor


def by_length(lengths: Sequence[int], *, budget: int) -> Iterator[list[int]]:
    """Indices in batches of at most `budget` items after padding; a longer one goes alone."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(rows: Sequence[Sequence[int]], *, value: int, device: torch.device) -> Tensor:
    """(rows, longest row)"""
    table = numpy.full((len(rows), max(map(len, rows))), value, dtype=numpy.int64)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    return torch.from_numpy(table).to(device)
