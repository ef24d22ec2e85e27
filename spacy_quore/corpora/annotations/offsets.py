"""Tools count characters in several ways, and their exports do not say in which."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_WITHIN_WORD = re.compile(r"(?<=\w)(?=\w)", re.ASCII)


class Mark(NamedTuple):
    """A span as a tool counts it, with its words if the export has them."""

    start: int
    end: int
    words: str | None = None


class Ruler:
    """Turns a tool's offsets into Python's.

    utf16: an emoji counts as two, as in JavaScript.
    joined_crlf: a CRLF counts as one, as on a web page.
    """

    def __init__(self, text: str, *, utf16: bool, joined_crlf: bool = False) -> None:
        self.text = text
        self.positions: dict[int, int] = {}
        count = 0
        for position, character in enumerate(text):
            self.positions.setdefault(count, position)
            if not (joined_crlf and text.startswith("\r\n", position)):
                count += 2 if utf16 and character > "\uffff" else 1
        self.positions[count] = len(text)

    @classmethod
    def fitted(cls, text: str, marks: Sequence[Mark], *, utf16: bool) -> "Ruler":
        """The one that fits most marks; of equals, the tool's usual one."""
        rulers = (
            cls(text, utf16=units, joined_crlf=joined)
            for joined in (False, True)
            for units in (utf16, not utf16)
        )
        return max(rulers, key=lambda ruler: sum(map(ruler.fits, marks)))

    def locate(self, mark: Mark) -> list[int]:
        if mark.start not in self.positions or mark.end not in self.positions:
            raise ValueError(f"has the offsets {[mark.start, mark.end]}, which are not in the text")
        start, end = self.positions[mark.start], self.positions[mark.end]
        found = self.text[start:end]
        if mark.words is not None and _squeezed(found) != _squeezed(mark.words):
            raise ValueError(f"marks {mark.words[:60]!r}, but its offsets hold {found[:60]!r}")
        return [start, end]

    def fits(self, mark: Mark) -> bool:
        """Whether the mark holds its words or, if it has none, whole words."""
        try:
            edges = self.locate(mark)
        except ValueError:
            return False
        return mark.words is not None or not any(_WITHIN_WORD.match(self.text, e) for e in edges)


def _squeezed(words: str) -> str:
    """Label Studio spells a line break as a backslash and a letter."""
    return re.sub(r"\s|\\[nr]", "", words)
