"""Offsets for the parts of a tuple that a corpus gives only as strings.

Unlike `paper.placing`, this follows the order of reading: Chinese has no word boundaries to go
by, and of a name that is repeated, the nearest is often in the next clause.
"""

import re
from collections.abc import Iterable, Sequence
from heapq import nsmallest

from ...nn.tuples import overlap
from ...queries import Offsets

_BEAM = 200  # Bounds the work on a text that repeats every part many times.


def occurrences(text: str, string: str) -> list[Offsets]:
    """Every place of the string in the text, overlapping ones too. An empty string has none."""
    matches = re.finditer(f"(?={re.escape(string)})", text) if string else ()
    return [(match.start(), match.start() + len(string)) for match in matches]


def closest(candidates: Iterable[Sequence[Offsets]]) -> tuple[Offsets, ...] | None:
    """One span for each part, or None if they cannot all be had without overlap.

    candidates: The possible spans of each part, in the order in which the tuple is read.
    The choice is the shortest way from each part's end to the next one's start.
    """
    beam: list[tuple[int, tuple[Offsets, ...]]] = [(0, ())]
    for spans in candidates:
        longer = (
            (way + (abs(start - chosen[-1][1]) if chosen else 0), (*chosen, (start, end)))
            for way, chosen in beam
            for start, end in spans
            if not any(overlap((start, end), other) for other in chosen)
        )
        beam = nsmallest(_BEAM, longer)
    return beam[0][1] if beam else None
