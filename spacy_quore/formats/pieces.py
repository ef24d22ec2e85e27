"""Documents, and how a long one is cut into pieces that keep its offsets."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spacy.tokens import Doc

PIECE_LENGTH = 20_000

# Places to cut, best first. A cut follows all its white space, so that no token changes.
_CUTS = [
    re.compile(r"\n[^\S\n]*\n\s*+(?=\S)"),
    # A long lower-case word before the stop rules out "Dr." and "e.g.".
    re.compile(r"[a-z]{4}[.!?][\"”’)]?\s++(?=[A-Z])|[。！？][”’」』）]*+\s*+(?=\w)"),
    re.compile(r"[.!?][\"”’)]?\s++(?=[^a-z])"),
    re.compile(r"\n\s*+(?=\S)"),
    re.compile(r"(?<=\S)\s++(?=\S)"),
]


@dataclass(frozen=True)
class Document:
    """A text, or the piece of a long one that begins at `start_char`.

    The pieces of a document come in a row. A Doc keeps its own tokens and is never cut.
    """

    id: str
    text: str | Doc
    start_char: int = 0


def pieces(
    id: str, chunks: Iterable[str], *, length: int = PIECE_LENGTH, start_char: int = 0
) -> Iterator[Document]:
    """The text that the chunks add up to, in pieces of at most `length` characters."""
    text = ""
    for chunk in chunks:
        text, start = text + chunk, 0
        while len(text) - start > length:
            end = _cut(text, start, start + length)
            yield Document(id, text[start:end], start_char + start)
            start = end
        text, start_char = text[start:], start_char + start
    yield Document(id, text, start_char)


def _cut(text: str, start: int, end: int) -> int:
    for pattern in _CUTS:
        if last := deque(pattern.finditer(text, start, end + 1), maxlen=1):
            return last[0].end()
    return end
