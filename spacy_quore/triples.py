"""How a tuple is read as triples, one for each argument after the subject (docs/tuples.md)."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Part = TypeVar("Part")


def wordings(
    arguments: Sequence[Part], slots: Sequence[Sequence[Part]], *, chinese: bool
) -> Iterator[tuple[list[Part], list[Part]]]:
    """For each triple, the parts of its relation that are read before its object, and after it."""
    if not chinese:
        yield [*slots[0]], [*slots[-1]]
        for slot in slots[1:-1]:
            yield [*slots[0], arguments[1], *slot], [*slots[-1]]
        return
    # The verb is in the last slot that holds anything, and every triple needs it.
    verb = max((index for index, slot in enumerate(slots) if slot), default=0)
    verb_phrase = [*slots[verb], *arguments[verb + 1 : verb + 2]]
    coverbs = [part for i in range(verb) if slots[i] for part in (*slots[i], arguments[i + 1])]
    for index, slot in enumerate(slots[:-1]):
        if index < verb:
            yield [*slot], verb_phrase
        else:
            yield [*coverbs, *(slot if index == verb else verb_phrase)], []
