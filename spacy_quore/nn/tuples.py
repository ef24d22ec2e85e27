"""Tuples as the networks know them: positions of words in one window."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
    head: str | None = None  # Which of QuORE's heads gave the answer.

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


class Questions(NamedTuple):
    """What is asked of one window."""

    words: list[str]
    arguments: Sequence[tuple[Range, ...]]


def overlap(a: Range, b: Range) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def find_words(wanted: Sequence[str], words: Sequence[str]) -> Range | None:
    """Where the wanted words first stand in a row, whatever their case."""
    wanted, words = ([word.lower() for word in side] for side in (wanted, words))
    spans = ((start, start + len(wanted)) for start in range(len(words)))
    return next((span for span in spans if words[slice(*span)] == wanted), None)


def positions(spans: Iterable[Range]) -> list[int]:
    return [position for span in spans for position in range(*span)]
