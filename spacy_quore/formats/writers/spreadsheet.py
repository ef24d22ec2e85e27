"""CSV for spreadsheets: a row for each edge."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import Any, BinaryIO

from ..graph import COLUMNS, Graph
from ..results import Result

# Text that starts with an apostrophe gets another, so that dropping one always restores it.
_NEEDS_APOSTROPHE = re.compile(r"['\t\n]|\s*[-=+@－＝＋＠]")


def write_csv(results: Iterable[Result], file: BinaryIO) -> None:
    # Excel needs the byte order mark to read UTF-8. The quotes keep a semicolon inside its cell.
    rows = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(COLUMNS)
    for edge in Graph().read(results):
        rows.writerow(_inert(getattr(edge, name)) for name in COLUMNS)


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _NEEDS_APOSTROPHE.match(value) else value
