"""Parquet: a document for each row."""

from collections.abc import Iterator

from ..extras import needs_extra
from ..pieces import Document
from .records import find_field, missing_field, record_pieces, text_field
from .source import Source, UnreadableError, parsing

with needs_extra("ray", "pyarrow"):
    import pyarrow.parquet

_KIND = "Parquet"
_ROWS_READ = 256


def read_parquet(source: Source) -> Iterator[Document | UnreadableError]:
    with parsing(_KIND):
        table = pyarrow.parquet.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
    texts = _column(table.schema_arrow.names, text_field(source), "--text-field")
    ids = source.id_field and _column(table.schema_arrow.names, source.id_field, "--id-field")
    if pyarrow.types.is_nested(kind := table.schema_arrow.field(texts).type):
        raise ValueError(f"has {kind} in {texts!r}, not text.")
    with parsing(_KIND):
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


def _string(cell: pyarrow.Scalar) -> str:
    value = cell.as_py()
    return "" if value is None else value.decode() if isinstance(value, bytes) else str(value)
