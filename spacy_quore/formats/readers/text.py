"""Plain text."""

from collections.abc import Iterator

from ..pieces import Document, pieces
from .source import Source


def read_text(source: Source) -> Iterator[Document]:
    return pieces(source.name, source.text_chunks())
