"""Extraction on a Ray cluster, through Ray Data.

This process reads and writes, and the pipeline and the text reach the workers through Ray. So the
machines need no shared disk, and the output is that of a single process.
"""

import logging
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
import torch
from spacy.language import Language
from tqdm import tqdm

from ..formats.checkpoint import Checkpoint, open_checkpoint, pack
from ..formats.extraction import Annotator, Batch, batches, check_pipeline, relay
from ..formats.extras import needs_extra
from ..formats.pieces import Document
from ..formats.results import Result
from ..formats.rows import json_lines
from ..formats.writers import Format, check_target, format_for
from ..formats.writers.targets import open_target
from ..nn.precision import wants_float32
from .ray_cluster import LOCAL, cluster

with needs_extra("ray", "ray[data]"):
    import pyarrow
    import ray
    import ray.data
    from ray.data.exceptions import ExecutionTimeoutError

    from ..formats.writers.parquet import write_lines_as_parquet

_DEATHS_WHILE_LOADING = 5  # In a row. By Ray's default, the first would end the run.
# Only a key matches, since JSON escapes the quotes inside a string.
_TOKEN_OFFSET = re.compile(r'("(?:start|end)_token": )(\d+)')


@dataclass(frozen=True)
class Summary:
    batches: int
    skipped: int  # Of them, those that an earlier run had finished.


def extract_with_ray(
    nlp: Language,
    documents: Iterable[Document],
    output: str | os.PathLike[str] | None,
    *,
    format: str | None = None,
    address: str | None = None,
    workers: int | None = None,
    cpus_per_worker: int = 1,
    progress: bool = False,
) -> Summary:
    """Write the documents' relations, and keep finished batches in OUTPUT.checkpoint for a rerun.

    output: A file, or None for standard output.
    format: "jsonl" or "parquet". By default what the output's suffix names, or else "jsonl".
    address: "HOST:PORT" or "auto". By default the cluster that this process is connected to, or
        else one that is started on this machine.
    workers: The most to run. By default as many as the cluster has CPUs for.
    cpus_per_worker: Each worker reserves this many, and runs as many threads.
    progress: Show a bar on standard error if that is a terminal.
    """
    check_pipeline(nlp)
    if cpus_per_worker < 1 or (workers is not None and workers < 1):
        raise ValueError(
            f"workers and cpus_per_worker must be 1 or more, got {workers} and {cpus_per_worker}."
        )
    path = None if output is None else Path(output)
    format = format or (path and format_for(path)) or Format.jsonl
    if format not in (Format.jsonl, Format.parquet):
        raise ValueError(f"Ray writes JSON lines or Parquet, not {format}.")
    check_target(Format(format), path)
    with open_checkpoint(_checkpoint_path(path), nlp) as checkpoint:
        keys: list[str] = []
        finished: list[str] = []
        unfinished = _unfinished(batches(nlp, documents), checkpoint, keys, finished)
        if first := next(unfinished, None):  # Otherwise no cluster is needed.
            starts_one = address in (None, LOCAL) and not ray.is_initialized()
            # Ray prints news of a dead worker, and standard output may be for the results.
            with redirect_stdout(sys.stderr), cluster(address), _plain_errors():
                if starts_one and cpus_per_worker > (cpus := ray.cluster_resources()["CPU"]):
                    raise ValueError(f"cpus_per_worker is more than this machine's {cpus:g} CPUs.")
                work = chain([first], unfinished)
                _run(nlp, work, checkpoint, workers, cpus_per_worker, progress)
        lines = _counted(relay(map(checkpoint.load, keys)))
        with open_target(path) as file:
            if format == Format.parquet:
                write_lines_as_parquet(lines, file)
            else:
                file.writelines(lines)
        checkpoint.keep_only(keys)
    return Summary(len(keys), len(finished))


def _checkpoint_path(output: Path | None) -> Path | None:
    if output is None or (output.exists() and not output.is_file()):
        return None
    return output.with_name(f"{output.name}.checkpoint")


def _unfinished(
    work: Iterable[Batch], checkpoint: Checkpoint, keys: list[str], finished: list[str]
) -> Iterator[pyarrow.Table]:
    """A block for each batch that is still to do. Notes the keys of all, and of the finished."""
    for batch in work:
        keys.append(key := checkpoint.key(batch))
        if key in checkpoint:
            finished.append(key)
        else:
            yield pyarrow.table({"key": [key], "batch": [srsly.pickle_dumps(batch)]})


def _run(
    nlp: Language,
    work: Iterable[pyarrow.Table],
    checkpoint: Checkpoint,
    workers: int | None,
    cpus: int,
    progress: bool,
) -> None:
    # Ray moves to disk what its memory cannot hold.
    blocks: list[Any] = [ray.put(block) for block in work]
    dataset = ray.data.from_arrow_refs(blocks)
    dataset.context.enable_progress_bars = False
    dataset.context.max_consecutive_actor_init_deaths = _DEATHS_WHILE_LOADING
    most = min(workers or len(blocks), len(blocks))
    room = max(int(ray.cluster_resources().get("CPU", 0)) // cpus, 1)
    answers = dataset.map_batches(
        _Worker,
        fn_constructor_args=([ray.put(Annotator(nlp, _render))], cpus, wants_float32()),
        compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=min(room, most), max_size=most),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=cpus,
    )
    tables: Any = iter(answers.iter_batches(batch_size=None, batch_format="pyarrow"))
    hidden = None if progress else True  # For None, tqdm hides the bar except on a terminal.
    with closing(tables), tqdm(total=len(blocks), unit="batch", leave=False, disable=hidden) as bar:
        for row in (row for table in tables for row in table.to_pylist()):
            if row["error"]:
                failure = ChildProcessError(f"A Ray worker failed: {row['error']}")
                failure.add_note(row["answer"].decode())
                raise failure
            checkpoint.save(row["key"], row["answer"])
            bar.update()


class _Worker:
    def __init__(self, annotator: list[ray.ObjectRef], threads: int, float32: bool) -> None:
        os.environ["SPACY_QUORE_FLOAT32"] = str(int(float32))
        torch.set_num_threads(threads)
        self.annotate = ray.get(annotator[0])

    def __call__(self, block: pyarrow.Table) -> pyarrow.Table:
        rows = [{"key": row["key"], **self._answer(row["batch"])} for row in block.to_pylist()]
        return pyarrow.Table.from_pylist(rows)

    def _answer(self, batch: bytes) -> dict[str, Any]:
        """An error travels as data. If it were raised, Ray Data would leave the workers holding
        their CPUs, and a rerun from the same process could wait for them for ever."""
        try:
            return {"error": "", "answer": pack(self.annotate(srsly.pickle_loads(batch)))}
        except Exception as error:
            return {"error": repr(error), "answer": traceback.format_exc().encode(errors="replace")}


def _render(result: Result) -> tuple[int, int, str]:
    return result.start_char, len(result.doc), json_lines(result).decode()


def _counted(rendered: Iterable[tuple[int, int, str]]) -> Iterator[bytes]:
    """What `count_tokens` does for results, for their JSON lines."""
    start_token = 0
    for start_char, tokens, lines in rendered:
        start_token = start_token if start_char else 0
        yield (_shifted(lines, start_token) if start_token else lines).encode()
        start_token += tokens


def _shifted(lines: str, tokens: int) -> str:
    return _TOKEN_OFFSET.sub(lambda found: f"{found[1]}{int(found[2]) + tokens}", lines)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """One error in place of Ray Data's log, which stays in its files."""
    handlers = [h for h in logging.getLogger("ray.data").handlers if h.name == "console"]
    levels = [handler.level for handler in handlers]
    for handler in handlers:
        handler.setLevel(logging.CRITICAL)
    try:
        yield
    except (ray.exceptions.RayError, ExecutionTimeoutError) as error:
        raise ChildProcessError(f"The run on Ray failed: {error}") from error
    finally:
        for handler, level in zip(handlers, levels, strict=True):
            handler.setLevel(level)
