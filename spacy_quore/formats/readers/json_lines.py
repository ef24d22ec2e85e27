"""JSON lines, also when saved as an array or with each object over several lines."""

import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ..pieces import Document
from .records import check_record, find_field, missing_field, record_pieces, text_field
from .source import Source, UnreadableError

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_REST_OF_LINE = re.compile(r".*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()
_ABSENT = object()


def read_json_lines(source: Source) -> Iterator[Document | UnreadableError]:
    wanted = text_field(source)
    number = without_text = 0
    names: list[str] = []
    has_ids = False
    for line, record in json_records(source):
        place = f"{source.name}, line {line},"
        if isinstance(record, str):
            record = {wanted: record}
        if not isinstance(record, dict):
            number += 1
            yield UnreadableError(place, f"is not a JSON object: {record}.")
            continue
        text = _value(record, wanted)
        if text is _ABSENT:
            names, without_text = names or list(record), without_text + 1
            continue
        number += 1
        id = _value(record, source.id_field) if source.id_field else None
        has_ids |= id is not _ABSENT
        if source.id_field and not has_ids:
            raise missing_field(source.id_field, list(record), "--id-field")
        if isinstance(text, list | dict):
            yield UnreadableError(place, f"has a {type(text).__name__} in {wanted!r}, not text.")
        else:
            yield from record_pieces(source, number, _string(id), _string(text))
    if without_text and not number:
        raise missing_field(wanted, names, "--text-field")
    if without_text:
        message = f"{source.name}: skipped records with no field {wanted!r}: {without_text:,}"
        warnings.warn(message, stacklevel=2)


def _value(record: dict[str, Any], name: str) -> Any:
    """A name such as "data.text" reaches into nested objects."""
    values = list(record.values())
    if (index := find_field(list(record), name)) is not None:
        return values[index]
    outer, _, inner = name.partition(".")
    nested = _value(record, outer) if inner else None
    return _value(nested, inner) if isinstance(nested, dict) else _ABSENT


def _string(value: Any) -> str:
    """Half of an emoji, which a cut-off post can end in, is not text that spaCy accepts."""
    return "" if value is None or value is _ABSENT else _LONE_SURROGATE.sub("\ufffd", str(value))


def json_records(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value with its line number; for a line that is not JSON, the error."""
    chunks = source.text_chunks()
    text, start, line = "", 0, 1
    ended = started = False
    title = None
    while True:
        position = _end(_BETWEEN_RECORDS, text, start)
        line, start = line + text.count("\n", start, position), position
        try:
            value, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            value, end = ValueError("it is nested too deeply"), _end(_REST_OF_LINE, text, start)
        except json.JSONDecodeError as error:
            if not ended and text.find("\n", error.pos) < 0:  # The rest may be still to come.
                check_record(source, len(text) - start)
                chunk = next(chunks, None)
                text, start, ended = text[start:] + (chunk or ""), 0, chunk is None
                continue
            if start == len(text):
                break
            value, end = ValueError(error.msg.removesuffix(" at")), _end(_REST_OF_LINE, text, start)
        if started or text[start] in '{"':
            started = True
            yield line, value
        else:
            title, end = line, _end(_REST_OF_LINE, text, start)
        line, start = line + text.count("\n", start, end), end
    if title and not started:
        raise ValueError("holds no JSON object. If it is plain text, give --input-format text.")


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
