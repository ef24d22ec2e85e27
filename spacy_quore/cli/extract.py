"""The `extract` command."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from .. import storage
from ..formats import rows
from ..formats.documents import STANDARD_INPUT, find_documents, read_text
from .pipelines import Model, load_pipeline, relation_pipes


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


_WRITERS = {Format.table: rows.table, Format.jsonl: rows.json_lines}


def extract(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE|FOLDER|-]...",
            help="UTF-8 text files, folders of .txt files, or standard input (the default).",
        ),
    ] = None,
    output_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="By default a table on a terminal, and JSON lines elsewhere.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="The file to write.")
    ] = None,
    model: Model = None,
    lang: Annotated[str, typer.Option(help="The language of the bundled model.")] = "en",
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least score to report.")
    ] = None,
) -> None:
    """Extract relations from text."""
    if not inputs and sys.stdin.isatty():
        raise ValueError("Give a file or a folder, or pipe text in.")
    paths = find_documents(inputs or [STANDARD_INPUT])
    if output and not output.parent.is_dir():
        raise ValueError(f"The folder {output.parent} does not exist.")
    if output and output.exists() and any(p.exists() and output.samefile(p) for p in paths):
        raise ValueError(f"{output} is also an input. Choose another --output.")
    if output_format is None:
        output_format = Format.table if not output and sys.stdout.isatty() else Format.jsonl
    nlp = load_pipeline(model, lang)
    for pipe in relation_pipes(nlp):
        pipe.threshold = pipe.threshold if threshold is None else threshold
    chunks = _results(nlp, paths, output_format)
    if output is None:
        sys.stdout.buffer.writelines(chunks)
    elif output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
        _write(chunks, output)
    else:
        # An earlier result survives a run that fails half way.
        target = output.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            _write(chunks, draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def _write(chunks: Iterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)


def _results(nlp: Language, paths: list[Path], output_format: Format) -> Iterator[bytes]:
    texts = (read_text(path, max_length=nlp.max_length) for path in paths)
    for path, doc in zip(paths, nlp.pipe(texts), strict=True):
        relations = storage.read_all(doc, nlp)
        yield _WRITERS[output_format](str(path), relations).encode(errors="backslashreplace")
