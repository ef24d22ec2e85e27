"""An open input: its bytes or its text, within limits."""

import codecs
import io
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import IO

from ..pieces import Document, pieces

MEGABYTE = 1_000_000

_CHUNK = 1 << 16
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF32_LE: "UTF-32-LE",  # It starts as UTF-16's does, so it comes first.
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}


class UnreadableError(ValueError):
    """A file, or a row of one, that could not be read."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name = name
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.name} {self.cause}"


@dataclass
class Source:
    name: str
    file: IO[bytes]
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    max_size: float | None = None
    share_used: float = 1.0  # Of the bytes read so far. Only the progress bar needs it.

    @property
    def position(self) -> int:
        return int(self.file.tell() * self.share_used) if self._size else 0

    def limit(self, megabytes: float) -> int:
        """In bytes: a format's own limit, unless the user gave one."""
        return int((megabytes if self.max_size is None else self.max_size) * MEGABYTE)

    def check_size(self, size: int, megabytes: float, verb: str = "is") -> None:
        if size > self.limit(megabytes):
            raise ValueError(
                f"{verb} more than the limit of {self.limit(megabytes) / MEGABYTE:g} MB. "
                "Split it, or raise --max-size."
            )

    def check_deflated(self, streams: Iterable[bytes], megabytes: float) -> int:
        """Measure what zlib streams unpack to, without keeping it. Returns how many are damaged."""
        size = damaged = 0
        for data in streams:
            inflater = zlib.decompressobj()
            try:
                while not inflater.eof and (part := inflater.decompress(data, 16 * MEGABYTE)):
                    data, size = inflater.unconsumed_tail, size + len(part)
                    self.check_size(size, megabytes, "unpacks to")
            except zlib.error:
                damaged += 1
        return damaged

    def read_bytes(self, megabytes: float) -> bytes:
        return b"".join(self._within(megabytes))

    def decode(self, data: bytes, declared: str | None = None) -> str:
        return "".join(_decoded([data], self.encoding or declared))

    def text_chunks(self) -> Iterator[str]:
        """The text without a byte order mark and with plain newlines, however long it is."""
        if self._size:  # A wrong encoding shows before any part of the file is used.
            start = self.file.tell()
            deque(_decoded(self._within(None), self.encoding), maxlen=0)
            self.file.seek(start)
        return _decoded(self._within(None), self.encoding)

    def whole(self, text: str) -> Iterator[Document]:
        """The pieces of a file that is one document."""
        for piece in pieces(self.name, [text]):
            self.share_used = (piece.start_char + len(piece.text)) / max(len(text), 1)
            yield piece

    @cached_property
    def _size(self) -> int:
        """0 for a pipe."""
        if not self.file.seekable():
            return 0
        start, size = self.file.tell(), self.file.seek(0, io.SEEK_END)
        self.file.seek(start)
        return size

    def _within(self, megabytes: float | None) -> Iterator[bytes]:
        size = 0
        for chunk in iter(partial(self.file.read, _CHUNK), b""):
            size += len(chunk)
            if megabytes is not None:
                self.check_size(max(size, self._size), megabytes)
            yield chunk


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers of binary formats raise errors of every type on a damaged file."""
    try:
        yield
    except Exception as error:
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise ValueError(f"is damaged, or is not {kind} ({detail}).") from error


def _decoded(chunks: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    chunks = iter(chunks)
    first, encoding = next(chunks, b""), encoding or "UTF-8"
    if mark := next((mark for mark in _BYTE_ORDER_MARKS if first.startswith(mark)), None):
        first, encoding = first.removeprefix(mark), _BYTE_ORDER_MARKS[mark]
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    for chunk in chain([first], chunks, [None]):
        try:
            text = decoder.decode(chunk or b"", final=chunk is None)
        except UnicodeError as error:
            raise ValueError(
                f"is not {encoding} text. Name its encoding, as in --encoding cp1252 or gb18030."
            ) from error
        if "\0" in text:
            raise ValueError(
                f"is not {encoding} text: it holds NUL bytes. Give --input-format or --encoding."
            )
        yield text
