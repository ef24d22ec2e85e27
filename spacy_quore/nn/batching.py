"""Batches of similar lengths, which waste little work on padding."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy
import torch
from torch import Tensor

Result = TypeVar("Result")


def scaled(budget: int, device: torch.device) -> int:
    """A CPU is fastest on batches that fit its cache, and a GPU on few large ones."""
    return budget if device.type == "cpu" else 32 * budget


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


def run_batches(
    run: Callable[[list[int]], Result], batches: list[list[int]], device: torch.device
) -> list[Result]:
    """Run each batch, in the caller's gradient mode.

    These networks' operations are too small to share out well, so for prediction each of torch's
    CPU threads takes whole batches.
    """
    if torch.is_grad_enabled():
        return [run(batch) for batch in batches]
    run, threads = torch.inference_mode()(run), torch.get_num_threads()
    if device.type != "cpu" or not 1 < threads <= len(batches):
        return [run(batch) for batch in batches]
    try:
        with ThreadPoolExecutor(threads, initializer=_use_one_thread) as pool:
            return list(pool.map(run, batches[::-1]))[::-1]  # The slowest are last.
    finally:
        torch.set_num_threads(threads)  # The workers also changed the default for new threads.


def _use_one_thread() -> None:
    torch.get_num_threads()  # A thread's first call would reset the number.
    torch.set_num_threads(1)


def in_order(batches: list[list[int]], outputs: list[list[Result]]) -> list[Result]:
    """The batches' results, as the items were before batching."""
    results = dict(zip(chain(*batches), chain(*outputs), strict=True))
    return [results[index] for index in range(len(results))]


def pad(rows: Sequence[Sequence[int]], *, value: int, device: torch.device) -> Tensor:
    return torch.from_numpy(padded(rows, value=value)).to(device)


def padded(rows: Sequence[Sequence[int]], *, value: int) -> numpy.ndarray:
    """(rows, longest row)"""
    table = numpy.full((len(rows), max(map(len, rows))), value, dtype=numpy.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table
