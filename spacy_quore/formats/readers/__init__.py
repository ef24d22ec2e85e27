"""A reader for each input format.

A reader takes a `Source` and yields its documents. It yields an `UnreadableError` for a row that
it has to leave out, and raises a `ValueError` with the cause if the whole file is of no use.
"""

from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name

from ..pieces import Document
from .source import Source, UnreadableError


class InputFormat(StrEnum):
    text = "text"
    markdown = "markdown"
    html = "html"
    pdf = "pdf"
    docx = "docx"
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"
    parquet = "parquet"
    spacy = "spacy"


FOLDER_SUFFIXES = {
    ".txt": InputFormat.text,
    ".md": InputFormat.markdown,
    ".markdown": InputFormat.markdown,
    ".html": InputFormat.html,
    ".htm": InputFormat.html,
    ".xhtml": InputFormat.html,
    ".pdf": InputFormat.pdf,
    ".docx": InputFormat.docx,
    ".csv": InputFormat.csv,
    ".tsv": InputFormat.tsv,
    ".jsonl": InputFormat.jsonl,
    ".ndjson": InputFormat.jsonl,
    ".parquet": InputFormat.parquet,
    ".spacy": InputFormat.spacy,
}
# Most .json files in a folder are settings, so one is read only when it is named.
_SUFFIXES = FOLDER_SUFFIXES | {".json": InputFormat.jsonl}

# Named, not imported, so that a run loads only the libraries of its own formats.
_READERS = {
    InputFormat.text: "text:read_text",
    InputFormat.markdown: "markdown:read_markdown",
    InputFormat.html: "html:read_html",
    InputFormat.pdf: "pdf:read_pdf",
    InputFormat.docx: "docx:read_docx",
    InputFormat.csv: "tables:read_csv",
    InputFormat.tsv: "tables:read_tsv",
    InputFormat.jsonl: "json_lines:read_json_lines",
    InputFormat.parquet: "parquet:read_parquet",
    InputFormat.spacy: "doc_bins:read_doc_bin",
}


def format_of(path: Path) -> InputFormat:
    return _SUFFIXES.get(path.suffix.lower(), InputFormat.text)


def reader(format: InputFormat) -> Callable[[Source], Iterable[Document | UnreadableError]]:
    return resolve_name(f"{__name__}.{_READERS[format]}")
