"""An output that was saved among the documents is not one of them."""

import re
from contextlib import suppress
from pathlib import Path

_HEAD = 4096
_FIRST_COLUMNS = ["subject", "relation", "object", "document", "arguments"]
_STRING = rb'"(\\.|[^"\\])*"'
_OPENINGS = {
    # A run that found no relation leaves an empty file.
    ".jsonl": rb'\Z|\{"subject": %s, "relation": %s, "object": %s, "document": ' % ((_STRING,) * 3),
    ".csv": rb".*tuple_label.*relation_offsets|id:ID,name,.*:LABEL",
    ".html": rb'(?s:.*)<meta name="generator" content="spacy-quore',
}


def is_earlier_output(path: Path) -> bool:
    suffix = path.suffix.lower()
    with suppress(Exception):  # The reader will name the cause.
        if suffix == ".parquet":
            from pyarrow.parquet import read_schema

            with path.open("rb") as file:
                return read_schema(file).names[: len(_FIRST_COLUMNS)] == _FIRST_COLUMNS
        if suffix in _OPENINGS:
            with path.open("rb") as file:
                return re.match(_OPENINGS[suffix], file.read(_HEAD)) is not None
    return False
