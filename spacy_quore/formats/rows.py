"""Relations as JSON lines, or as a table for people."""

import json
import re
import shutil
from collections.abc import Iterable
from itertools import chain, groupby, zip_longest
from typing import BinaryIO

import wcwidth

from ..characters import is_chinese
from ..relation import Relation
from .results import Result

_HEADER = ("Subject", "Relation", "Object", "More", "Score", "Notes")
_SPACING = 2
_NARROWEST = 10


def json_lines(result: Result) -> bytes:
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in result.records())
    return "".join(lines).encode(errors="backslashreplace")


def write_json_lines(results: Iterable[Result], file: BinaryIO) -> None:
    file.writelines(map(json_lines, results))


def write_table(results: Iterable[Result], file: BinaryIO) -> None:
    for document, pieces in groupby(results, key=lambda result: result.document):
        rows = [_cells(relation) for piece in pieces for relation in piece.relations]
        file.write(_table(document, rows).encode(errors="backslashreplace"))


def _table(document: str, rows: list[tuple[str, ...]]) -> str:
    if not rows:
        return f"{printable(document)}: no relations\n"
    rows = [_HEADER, *(tuple(map(printable, row)) for row in rows)]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(wcwidth.width, column)) for column in columns]
    room = shutil.get_terminal_size((120, 24)).columns - _SPACING * len(widths)
    while sum(widths) > room and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    wrapped = [
        [wcwidth.wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
        for row in zip(*columns, strict=True)
    ]
    header, *body = [list(zip_longest(*cells, fillvalue="")) for cells in wrapped]
    lines = [*header, ["-" * width for width in widths], *chain.from_iterable(body)]
    padded = ((" " * _SPACING).join(map(wcwidth.ljust, line, widths)) for line in lines)
    return "\n".join([printable(document), *map(str.rstrip, padded), "", ""])


def _cells(relation: Relation) -> tuple[str, ...]:
    core, *others = relation.triples
    if is_chinese(relation.label):  # The verb can come last, so a slot alone says too little.
        further = [f"{words} {argument}" for _, words, argument in others]
    else:
        later = zip(relation.slots[1:], relation.arguments[2:], strict=False)
        further = [" ".join(span.text for span in (*slot, argument)) for slot, argument in later]
    return (*core, "; ".join(further), f"{relation.score:.2f}", ", ".join(relation.qualifiers))


def printable(text: str) -> str:
    """Control characters in a document must not reach the terminal as commands."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))
