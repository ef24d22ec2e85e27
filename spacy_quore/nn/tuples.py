"""Tuples as the networks know them: positions of words in one window."""

from collections.abc import Iterable
from dataclasses import dataclass

Range = tuple[int, int]  # The end is exclusive.
Slots = tuple[tuple[Range, ...], ...]

MAX_ARGUMENTS = 8


@dataclass(frozen=True)
class WordTuple:
    """With neither slots nor a phrase, it says that its arguments are not related."""

    arguments: tuple[Range, ...]
    slots: Slots = ()
    phrase: str | None = None
    score: float = 1.0
    negated: bool = False
    uncertain: bool = False
    source: Range | None = None

    @property
    def spans(self) -> list[Range]:
        return [span for slot in self.slots for span in slot]


@dataclass(frozen=True)
class Lesson:
    """What one window teaches."""

    words: list[str]
    tuples: list[WordTuple]
    complete: bool  # Whether a tuple that is not listed is wrong.
    queries: tuple[WordTuple, ...] = ()  # Given arguments, with the right answers.


def overlap(a: Range, b: Range) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def positions(spans: Iterable[Range]) -> list[int]:
    return [position for span in spans for position in range(*span)]
