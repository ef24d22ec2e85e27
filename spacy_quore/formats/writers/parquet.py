"""Parquet: a row for each relation's JSON line, with a column for each of its keys."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import BinaryIO

from ..extras import needs_extra
from ..results import Result
from ..rows import json_lines

with needs_extra("ray", "pyarrow"):
    import pyarrow.json
    import pyarrow.parquet

_ROW_GROUP_BYTES = 16_000_000  # Of JSON lines.
# In JSON, the bytes of a file's name that were not UTF-8. Parquet's strings cannot hold them.
_ESCAPE = re.compile(rb"\\(?:(ud[89a-f]..)|.)")

_TEXT = pyarrow.string()
_OFFSETS = dict.fromkeys(("start_char", "end_char", "start_token", "end_token"), pyarrow.int64())
_SPAN = pyarrow.struct({"text": _TEXT, **_OFFSETS})
_SCHEMA = pyarrow.schema(
    {
        **dict.fromkeys(("subject", "relation", "object", "document"), _TEXT),
        "arguments": pyarrow.list_(_SPAN),
        "slots": pyarrow.list_(pyarrow.list_(_SPAN)),
        "label": _TEXT,
        "triples": pyarrow.list_(pyarrow.list_(_TEXT)),
        "sentence": _SPAN,
        "score": pyarrow.float64(),
        **dict.fromkeys(("implicit", "negated", "uncertain"), pyarrow.bool_()),
        "source": _SPAN,
    }
)


def write_parquet(results: Iterable[Result], file: BinaryIO) -> None:
    write_lines_as_parquet(map(json_lines, results), file)


def write_lines_as_parquet(lines: Iterable[bytes], file: BinaryIO) -> None:
    options = pyarrow.json.ParseOptions(explicit_schema=_SCHEMA, unexpected_field_behavior="error")
    with pyarrow.parquet.ParquetWriter(file, _SCHEMA, compression="zstd") as writer:
        for data in _row_groups(lines):
            if rb"\ud" in data:
                data = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)
            whole = pyarrow.json.ReadOptions(block_size=len(data))
            writer.write_table(pyarrow.json.read_json(BytesIO(data), whole, options))


def _row_groups(chunks: Iterable[bytes]) -> Iterator[bytes]:
    group = bytearray()
    for chunk in chunks:
        group += chunk
        if len(group) >= _ROW_GROUP_BYTES:
            yield bytes(group)
            group.clear()
    if group:
        yield bytes(group)
