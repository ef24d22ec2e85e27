"""CSV and TSV as spreadsheets and scripts save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..pieces import Document
from .records import (
    MAX_RECORD_MEGABYTES,
    check_record,
    find_field,
    missing_field,
    record_pieces,
    same_name,
    text_field,
)
from .source import Source, UnreadableError

_HEADER_LINES = 50  # How far down titles and notes may push the header.


@dataclass
class _Row:
    line: int
    cells: list[str]
    delimiter: str

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


def read_csv(source: Source) -> Iterator[Document | UnreadableError]:
    return _read_table(source, ",;\t|")


def read_tsv(source: Source) -> Iterator[Document | UnreadableError]:
    return _read_table(source, "\t,;|")


def _read_table(source: Source, delimiters: str) -> Iterator[Document | UnreadableError]:
    # The limit is one for the whole process, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), source.limit(MAX_RECORD_MEGABYTES)))
    lines = _lines(source)
    top = list(islice(lines, _HEADER_LINES))
    readings = [list(_rows(top, delimiter)) for delimiter in delimiters]
    if not all(readings):
        return
    header = _header(readings, source)
    text_index = find_field(header.cells, text_field(source)) or 0
    id_index = find_field(header.cells, source.id_field) if source.id_field else None
    if source.id_field and id_index is None:
        raise missing_field(source.id_field, header.cells, "--id-field")
    width = len(header.cells)
    rows = _rows(chain(top, lines), header.delimiter)
    # Files that were joined end to end repeat their header.
    body = (row for row in rows if row.line > header.line and row.cells != header.cells)
    for number, row in enumerate(body, 1):
        text = row.cell(text_index)
        if any(cell.strip() for cell in row.cells[width:]):
            if text_index < width - 1:
                yield UnreadableError(
                    f"{source.name}, line {row.line},",
                    f"has {len(row.cells)} cells, but the header has {width}. "
                    f"Put quotes around any cell that holds {header.delimiter!r}.",
                )
                continue
            text = header.delimiter.join(row.cells[text_index:])
        yield from record_pieces(source, number, row.cell(id_index), text)


def _header(readings: list[list[_Row]], source: Source) -> _Row:
    """The first row that names the text column, under the delimiter that makes most of it."""
    wanted = text_field(source)
    named = [row for row in chain(*readings) if any(same_name(c, wanted) for c in row.cells)]
    if named:
        # A row of one cell may be a title that happens to be the column's name.
        header = min(named, key=lambda row: (row.filled == 1, row.line, -len(row.cells)))
        if not _is_data(header, wanted, readings):
            return header
    guess = max(chain(*readings), key=lambda row: (row.filled > 1, -row.line, row.filled))
    first = readings[0][0]
    if not source.text_field and all(len(row.cells) == 1 for row in readings[0]):
        is_one_column = not any(_is_grid(rows) for rows in readings[1:])
        if is_one_column:
            is_heading = len(first.cells[0].split()) <= 2
            return first if is_heading else _Row(0, [wanted], first.delimiter)
    raise missing_field(wanted, guess.cells, "--text-field")


def _is_data(row: _Row, name: str, readings: list[list[_Row]]) -> bool:
    """In a list of messages "text" is often a type: it recurs in its column, under a full row."""
    column = [same_name(cell, name) for cell in row.cells].index(True)
    others = [o for o in chain(*readings) if o.delimiter == row.delimiter and o.cells != row.cells]
    recurs = any(same_name(other.cell(column), name) for other in others)
    return recurs and any(o.line < row.line and o.filled >= row.filled > 1 for o in others)


def _is_grid(rows: list[_Row]) -> bool:
    return sum(len(row.cells) > 1 for row in rows) > len(rows) / 2


def _lines(source: Source) -> Iterator[str]:
    rest = ""
    for chunk in source.text_chunks():
        *lines, rest = (rest + chunk).split("\n")
        check_record(source, len(rest))
        yield from (line + "\n" for line in lines)
    yield rest


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[_Row]:
    """The rows that are not empty. Quotes that break CSV's rules are part of the text."""
    lines = iter(lines)
    taken: list[str] = []
    returned: deque[str] = deque()

    def take() -> str:
        taken.append(returned.popleft() if returned else next(lines))
        return taken[-1]

    line = 1
    while True:
        try:
            cells = _parse(iter(take, None), delimiter)
        except csv.Error:
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\n").split(delimiter)
        if not taken:
            return
        if (row := _Row(line, cells, delimiter)).filled:
            yield row
        line += len(taken)
        taken.clear()


def _parse(lines: Iterator[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, strict=True), [])
