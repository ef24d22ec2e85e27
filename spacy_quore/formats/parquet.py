"""Parquet, beside the other inputs and as an output. pyarrow is imported only when it is met."""

import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from .documents import find_documents, read_documents
from .pieces import Document
from .readers.records import find_field, missing_field, record_pieces, text_field
from .readers.source import Source, UnreadableError, parsing
from .results import Result
from .rows import write_json_lines
from .writers.targets import open_target

_ROWS_READ = 256
_ROW_GROUP_BYTES = 16_000_000  # Of JSON lines.
# In JSON, the bytes of a file's name that were not UTF-8. Parquet's strings cannot hold them.
_ESCAPE = re.compile(rb"\\(?:(ud[89a-f]..)|.)")


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def find_files(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    """As `find_documents`, and the Parquet files under a folder that has no other documents."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        try:
            files += find_documents(path)
        except ValueError:
            if not (tables := sorted(filter(is_parquet, path.rglob("[!.]*")))):
                raise
            files += [table for table in tables if not table.is_dir()]
    return list(dict.fromkeys(files))


def read_files(
    paths: str | Path | Iterable[str | Path],
    *,
    on_error: Callable[[UnreadableError], object] | None = None,
    **options: Any,
) -> Iterator[Document]:
    """As `read_documents`, with the same options, and a document for each row of Parquet."""
    files = find_files(paths)
    read_documents([], **options)  # Refuses bad options before any work.
    return _read_files(files, on_error, options)


def json_lines(result: Result) -> bytes:
    write_json_lines([result], file := BytesIO())
    return file.getvalue()


def write_lines(lines: Iterable[bytes], path: Path | None) -> None:
    """JSON lines as they are, or as Parquet if the path names it. It changes only on success."""
    with open_target(path) as file:
        if path and is_parquet(path):
            _write_parquet(lines, file)
        else:
            file.writelines(lines)


def _write_parquet(lines: Iterable[bytes], file: BinaryIO) -> None:
    """A row for each relation's JSON line, with a column for each of its keys."""
    arrow = _pyarrow()
    schema = _schema(arrow)
    options = arrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for data in _row_groups(lines):
            if rb"\ud" in data:
                data = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)
            whole = arrow.json.ReadOptions(block_size=len(data))
            writer.write_table(arrow.json.read_json(BytesIO(data), whole, options))


def _read_files(
    files: list[Path], on_error: Callable[[UnreadableError], object] | None, options: dict[str, Any]
) -> Iterator[Document]:
    for parquet, group in groupby(files, lambda p: is_parquet(p) and not options.get("format")):
        if not parquet:
            yield from read_documents(list(group), on_error=on_error, **options)
            continue
        for path in group:
            for item in _read_file(path, options.get("text_field"), options.get("id_field")):
                if isinstance(item, Document):
                    yield item
                elif on_error:
                    on_error(item)
                else:
                    raise item


def _read_file(
    path: Path, text: str | None, id: str | None
) -> Iterator[Document | UnreadableError]:
    try:
        with path.open("rb") as file:
            yield from read_parquet(Source(str(path), file, text_field=text, id_field=id))
    except OSError as error:
        yield UnreadableError(str(path), f"cannot be read: {error.strerror or error}.")
    except ValueError as error:
        yield UnreadableError(str(path), str(error))


def read_parquet(source: Source) -> Iterator[Document | UnreadableError]:
    arrow = _pyarrow()
    with parsing("Parquet"):
        table = arrow.parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
    texts = _column(table.schema_arrow.names, text_field(source), "--text-field")
    ids = source.id_field and _column(table.schema_arrow.names, source.id_field, "--id-field")
    if arrow.types.is_nested(kind := table.schema_arrow.field(texts).type):
        raise ValueError(f"has {kind} in {texts!r}, not text.")
    with parsing("Parquet"):
        batches = table.iter_batches(_ROWS_READ, columns=list({texts, ids or texts}))
        rows = ((batch, index) for batch in batches for index in range(len(batch)))
        for number, (batch, index) in enumerate(rows, 1):
            try:
                id, text = _string(batch[ids][index]) if ids else "", _string(batch[texts][index])
            except UnicodeError:
                yield UnreadableError(f"{source.name}, row {number},", "is not UTF-8 text.")
            else:
                yield from record_pieces(source, number, id, text)


def _column(names: list[str], wanted: str, option: str) -> str:
    if (index := find_field(names, wanted)) is None:
        raise missing_field(wanted, names, option)
    return names[index]


def _string(cell: Any) -> str:
    value = cell.as_py()
    return "" if value is None else value.decode() if isinstance(value, bytes) else str(value)


def _row_groups(chunks: Iterable[bytes]) -> Iterator[bytes]:
    group = bytearray()
    for chunk in chunks:
        group += chunk
        if len(group) >= _ROW_GROUP_BYTES:
            yield bytes(group)
            group.clear()
    if group:
        yield bytes(group)


def _schema(arrow: ModuleType) -> Any:
    text = arrow.string()
    offsets = dict.fromkeys(("start_char", "end_char", "start_token", "end_token"), arrow.int64())
    span = arrow.struct({"text": text, **offsets})
    return arrow.schema(
        {
            **dict.fromkeys(("subject", "relation", "object", "document"), text),
            "arguments": arrow.list_(span),
            "slots": arrow.list_(arrow.list_(span)),
            "label": text,
            "triples": arrow.list_(arrow.list_(text)),
            "sentence": span,
            "score": arrow.float64(),
            **dict.fromkeys(("implicit", "negated", "uncertain"), arrow.bool_()),
            "source": span,
        }
    )


def _pyarrow() -> ModuleType:
    try:
        import pyarrow.json
        import pyarrow.parquet
    except ModuleNotFoundError as error:
        raise ValueError(
            'Parquet needs pyarrow: pip install pyarrow, or pip install ".[ray]" in a clone.'
        ) from error
    return pyarrow
