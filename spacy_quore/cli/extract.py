"""The `extract` command."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ..formats import extraction, writers
from ..formats.documents import STANDARD_INPUT, find_documents, read_documents
from ..formats.pieces import Document
from ..formats.readers import InputFormat
from ..formats.writers import Format
from .messages import plain_warnings, say
from .pipelines import Model, load_pipeline, relation_pipes

_INPUT = "Input"
_SCALE = "Scale"
_RAY_ADDRESS = re.compile(r"auto|local|\w+://.+|[^/\\]+:\d+")


class ExtractCommand(TyperCommand):
    """Lets `--ray` go without a value, which typer's options cannot."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        args = list(args)
        for index in range(args.index("--") if "--" in args else len(args)):
            following = "".join(args[index + 1 : index + 2])
            is_address = _RAY_ADDRESS.fullmatch(following) and not os.path.lexists(following)
            if args[index] == "--ray" and not is_address:
                args[index] = "--ray=local"
        return super().parse_args(ctx, args)


def extract(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE|FOLDER|-]...",
            readable=False,
            help="Text, Markdown, HTML, PDF, DOCX, CSV, TSV, JSON lines, Parquet or .spacy files, "
            "folders of them, or standard input (the default).",
        ),
    ] = None,
    output_format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="By default what the suffix of --output names; else a table on a terminal, and "
            "JSON lines elsewhere.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write, or for neo4j the folder."),
    ] = None,
    model: Model = None,
    lang: Annotated[str, typer.Option(help="The language of the bundled model.")] = "en",
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least score to report.")
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option(
            case_sensitive=False,
            help="By default what each file's suffix names, and otherwise text.",
            rich_help_panel=_INPUT,
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(help="For text that is not UTF-8, such as cp1252.", rich_help_panel=_INPUT),
    ] = None,
    text_field: Annotated[
        str | None,
        typer.Option(
            help="The column or JSON key of the text. By default `text`.", rich_help_panel=_INPUT
        ),
    ] = None,
    id_field: Annotated[
        str | None,
        typer.Option(
            help="The column or JSON key of each document's id. By default FILE:NUMBER.",
            rich_help_panel=_INPUT,
        ),
    ] = None,
    max_size: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="MB",
            help="Replaces each format's limits on a file's size and unpacked size.",
            rich_help_panel=_INPUT,
        ),
    ] = None,
    processes: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Share the work among N processes of one thread each. With --ray, the most "
            "workers to run.",
            rich_help_panel=_SCALE,
        ),
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="[ADDRESS]",
            help="Run on Ray: a cluster at HOST:PORT or `auto`, or with no address one started on "
            "this machine. Writes JSON lines or Parquet, and a rerun skips finished work.",
            rich_help_panel=_SCALE,
        ),
    ] = None,
) -> None:
    """Extract relations from documents."""
    if not inputs and sys.stdin.isatty():
        raise ValueError("Give a file or a folder, or pipe text in.")
    to_terminal = not output and not ray and sys.stdout.isatty()
    output_format = output_format or (writers.format_for(output) if output else None)
    output_format = output_format or (Format.table if to_terminal else Format.jsonl)
    writers.check_target(output_format, output)
    failures = _Failures()
    with plain_warnings():
        paths = find_documents(inputs or [STANDARD_INPUT])
        _protect(paths, output_format, output)
        if paths == [STANDARD_INPUT] and (text_field or id_field) and not input_format:
            raise ValueError("Plain text has no fields. Give --input-format csv, tsv or jsonl.")
        documents = read_documents(
            paths,
            format=input_format,
            encoding=encoding,
            text_field=text_field,
            id_field=id_field,
            max_size=max_size,
            on_error=failures.report,
            progress=not to_terminal,
        )
        nlp = load_pipeline(model, lang)
        for pipe in relation_pipes(nlp):
            pipe.threshold = pipe.threshold if threshold is None else threshold
        documents = failures.unless_all(documents)
        if ray:
            from ..adapters.ray import extract_with_ray

            run = extract_with_ray(
                nlp,
                documents,
                output,
                format=output_format,
                address=ray,
                workers=processes,
                progress=True,
            )
            if run.skipped:
                say("Note", f"Batches finished earlier: {run.skipped:,} of {run.batches:,}.")
        else:
            transient = output_format in (Format.jsonl, Format.parquet)  # They keep no Span.
            results = extraction.extract(
                nlp, documents, processes=processes or 1, transient=transient
            )
            writers.write(results, output_format, output)
    if failures.count:
        raise ValueError(f"Unreadable files or rows: {failures.count:,}. The rest were finished.")


class _Failures:
    count = 0

    def report(self, error: Exception) -> None:
        self.count += 1
        say("Error", error)

    def unless_all(self, documents: Iterable[Document]) -> Iterator[Document]:
        """A run that could read nothing fails, so that it replaces no earlier output."""
        any_read = False
        for document in documents:
            any_read = True
            yield document
        if self.count and not any_read:
            raise ValueError("No input could be read.")


def _protect(inputs: list[Path], output_format: Format, output: Path | None) -> None:
    if output is None:
        return
    names = writers.NEO4J_FILES if output_format == Format.neo4j else [""]
    for target in (output / name for name in names):
        if target.exists() and any(p.exists() and target.samefile(p) for p in inputs):
            raise ValueError(f"{target} is also an input. Choose another --output.")
