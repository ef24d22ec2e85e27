"""An output that was saved among the documents is not one of them."""

import re
from pathlib import Path

_HEAD = 4096
_STRING = rb'"(\\.|[^"\\])*"'
_OPENINGS = {
    # A run that found no relation leaves an empty file.
    ".jsonl": rb'\Z|\{"subject": %s, "relation": %s, "object": %s, "document": ' % ((_STRING,) * 3),
    ".csv": rb".*tuple_label.*relation_offsets|id:ID,name,.*:LABEL",
    ".html": rb'(?s:.*)<meta name="generator" content="spacy-quore',
}


def is_earlier_output(path: Path) -> bool:
    if not (opening := _OPENINGS.get(path.suffix.lower())):
        return False
    try:
        with path.open("rb") as file:
            return re.match(opening, file.read(_HEAD)) is not None
    except OSError:
        return False  # The reader will name the cause.
