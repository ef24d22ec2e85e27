"""What both views show: the text cut at the edges of every span, and each tuple as it is read.

Text is cut here and never by offsets in a browser, which counts an emoji as two characters.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Span

from ...relation import Relation
from ..results import Result


class Mark(NamedTuple):
    """A part of the passage's tuple `number`: an argument, relation or source."""

    number: int
    role: str


class Run(NamedTuple):
    """Text with the same marks throughout. The first mark decides how it looks."""

    text: str
    marks: list[Mark]


@dataclass
class Passage:
    """A sentence with its relations, or the text between two such. Sentences that overlap join."""

    start: int
    end: int
    relations: list[Relation] = field(default_factory=list)

    def runs(self, text: str) -> Iterator[Run]:
        # The innermost span goes first, and of equal ones a claim goes before a plain fact.
        spans = sorted(
            (span.end_char - span.start_char, not kinds(relation), span.start_char, number, role)
            for number, relation in enumerate(self.relations)
            for role, span in _roles(relation)
        )
        places = [(start, start + size, Mark(n, role)) for size, _, start, n, role in spans]
        edges = {self.start, self.end, *(edge for place in places for edge in place[:2])}
        for left, right in pairwise(sorted(edges)):
            marks = [mark for start, end, mark in places if start <= left < end]
            yield Run(text[left:right], marks)


def passages(result: Result) -> list[Passage]:
    """All of the result's text, in order."""
    found: list[Passage] = []
    reached = 0
    for relation in sorted(result.relations, key=lambda relation: _extent(relation)[0]):
        start, end = _extent(relation)
        if start > reached:
            found.append(Passage(reached, start))
        if start >= reached:
            found.append(Passage(start, end))
        found[-1].end = reached = max(reached, end)
        found[-1].relations.append(relation)
    length = len(result.doc.text)
    return [*found, Passage(reached, length)] if reached < length else found


def reading(relation: Relation) -> list[tuple[str, str]]:
    """The role and words of each field, subject first. A gap in a slot is an ellipsis."""
    fields = []
    for argument, slot in zip(relation.arguments, relation.slots, strict=True):
        spans = " … ".join(relation.wording([span]) for span in slot)
        fields += [("argument", relation.wording([argument])), ("relation", spans)]
    fields[1] = ("relation", relation.phrase or fields[1][1])
    return [(role, words) for role, words in fields if words]


def kinds(relation: Relation) -> dict[str, str]:
    """Whatever sets a relation apart from a plain, stated fact, each with the words that say so."""
    found = {name: name for name in ("negated", "uncertain", "implicit") if getattr(relation, name)}
    if relation.source is not None:
        found["attributed"] = f"source: {relation.wording([relation.source])}"
    return found


def _roles(relation: Relation) -> Iterator[tuple[str, Span]]:
    yield from (("argument", span) for span in relation.arguments)
    yield from (("relation", span) for span in relation.spans)
    if relation.source is not None:
        yield "source", relation.source


def _extent(relation: Relation) -> tuple[int, int]:
    spans = (relation.sentence, *relation.parts)
    return min(span.start_char for span in spans), max(span.end_char for span in spans)
