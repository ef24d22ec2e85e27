"""Results in every output format."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name

from ..results import Result
from .targets import open_target, open_targets

NEO4J_FILES = ("nodes.csv", "relationships.csv")


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    parquet = "parquet"
    csv = "csv"
    neo4j = "neo4j"
    graphml = "graphml"
    ttl = "ttl"
    html = "html"
    spacy = "spacy"


# Named, not imported, so that a run loads only the libraries of its own format.
_WRITERS = {
    Format.table: "rows:write_table",
    Format.jsonl: "rows:write_json_lines",
    Format.parquet: "writers.parquet:write_parquet",
    Format.csv: "writers.spreadsheet:write_csv",
    Format.neo4j: "writers.neo4j:write_neo4j",
    Format.graphml: "writers.networks:write_graphml",
    Format.ttl: "writers.turtle:write_turtle",
    Format.spacy: "writers.docbin:write_docbin",
    Format.html: "report:write_report",
}
_SUFFIXES = {f".{name}": name for name in Format if name not in (Format.table, Format.neo4j)}


def format_for(path: Path) -> Format | None:
    """The format that the path's suffix names, if any."""
    return _SUFFIXES.get(path.suffix.lower())


def check_target(format: Format, path: Path | None) -> None:
    """Refuse a place that the format cannot be written to. Call it before any long work."""
    if path is None:
        if format == Format.neo4j:
            raise ValueError("The neo4j format is two files. Name a folder for them as the output.")
        if format in (Format.parquet, Format.spacy) and sys.stdout.isatty():
            raise ValueError(f"The {format} format is binary. Name a file for it as the output.")
    elif not path.parent.is_dir():
        raise ValueError(f"The folder {path.parent} does not exist.")
    elif format != Format.neo4j and path.is_dir():
        raise ValueError(f"{path} is a folder, but the {format} format is one file.")
    elif format == Format.neo4j and path.exists() and not path.is_dir():
        raise ValueError(f"{path} is a file, but the neo4j format needs a folder.")


def write(results: Iterable[Result], format: Format, path: Path | None) -> None:
    """Write to `path`, which changes only on success, or for None to standard output."""
    check_target(format, path)
    writer = resolve_name(f"spacy_quore.formats.{_WRITERS[format]}")
    if path and format == Format.neo4j:
        with open_targets(path, NEO4J_FILES) as files:
            writer(results, *files)
    else:
        with open_target(path) as file:
            writer(results, file)
