"""How far a pipe's output can be taken as it stands: its scores, and whole sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from ..relation import Relation
from .tuples import pair_up

Sides = Iterable[tuple[Sequence[Relation], Sequence[Relation]]]  # Predicted and gold, by text.
_BINS = 10


def calibration_error(sides: Sides) -> float | None:
    """The expected gap between score and precision, in bins of equal width.

    None if nothing was predicted.
    """
    gaps = defaultdict(list)
    for predicted, gold in sides:
        hits = pair_up(predicted, gold)
        for index, relation in enumerate(predicted):
            gap = relation.score - (index in hits)
            gaps[min(int(relation.score * _BINS), _BINS - 1)].append(gap)
    count = sum(map(len, gaps.values()))
    return sum(abs(sum(members)) for members in gaps.values()) / count if count else None


def share_all_right(sides: Sides) -> float:
    """Of texts whose core triples are the gold ones to the letter, none missing and none more."""
    return fmean(
        {relation.triples[0] for relation in predicted} == {right.triples[0] for right in gold}
        for predicted, gold in sides
    )
