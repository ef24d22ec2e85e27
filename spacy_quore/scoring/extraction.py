"""Tuples as plain strings, and the precision-recall curve that the scorers share."""

import math
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

Comparison = TypeVar("Comparison")

_NOT_IN_KEY = re.compile(rf"-[LR][RSC]B-|[\s{re.escape(string.punctuation)}]")


class Extraction(NamedTuple):
    """A relation and its arguments, subject first, as a benchmark or a system wrote them."""

    sentence: str
    relation: str
    arguments: tuple[str, ...]
    confidence: float = 1.0

    @property
    def triple(self) -> tuple[str, str, str]:
        """Subject, relation, and all later arguments joined. A missing part is empty."""
        return " ".join(self.arguments[:1]), self.relation, " ".join(self.arguments[1:])


@dataclass(frozen=True)
class Score:
    """Precision and recall, with their harmonic mean."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


@dataclass(frozen=True)
class Point(Score):
    """The score of the predictions whose confidence is at least `threshold`."""

    threshold: float


@dataclass(frozen=True)
class Curve:
    """One point for each distinct confidence, from the highest down."""

    points: tuple[Point, ...]

    @property
    def best(self) -> Point:
        """The point of highest F1, or a score of zero if nothing was predicted."""
        return max(self.points, key=lambda point: point.f1, default=Point(0.0, 0.0, math.inf))

    @property
    def auc(self) -> float:
        """The trapezoid area, starting from recall 0 and precision 1 as CaRB does."""
        return math.fsum(
            (right.recall - left.recall) * (left.precision + right.precision) / 2
            for left, right in pairwise((Score(1.0, 0.0), *self.points))
        )


def sentence_key(sentence: str) -> str:
    """Drop spaces, ASCII punctuation and bracket escapes, on which tokenizers disagree."""
    return _NOT_IN_KEY.sub("", sentence)


def trace_curve(
    gold: Iterable[Extraction],
    predicted: Iterable[Extraction],
    compare: Callable[[Extraction, Extraction], Comparison],
    credit: Callable[[list[list[Comparison]]], tuple[float, float]],
) -> Curve:
    """Score at every confidence. Predictions on sentences with no gold tuple are ignored.

    compare: Compares a gold tuple with a prediction on the same sentence.
    credit: Turns one sentence's comparisons (a row for each prediction that is kept, a column
        for each gold tuple) into its share of the numerators of precision and recall.
    """
    targets, predictions = by_sentence(gold), by_sentence(predicted)

    # A sentence's credit changes only at its own confidences, so recording those changes
    # spares scoring the whole corpus again at each of thousands of thresholds.
    changes: dict[float, list[tuple[float, float, int]]] = defaultdict(list)
    for key, sentence_targets in targets.items():
        rows = [
            (prediction.confidence, [compare(target, prediction) for target in sentence_targets])
            for prediction in predictions.get(key, ())
        ]
        before = (0.0, 0.0, 0)
        for threshold in sorted({confidence for confidence, _ in rows}, reverse=True):
            if math.isnan(threshold):
                raise ValueError(f"A confidence is NaN on {sentence_targets[0].sentence!r}.")
            kept = [row for confidence, row in rows if confidence >= threshold]
            now = (*credit(kept), len(kept))
            changes[threshold].append((now[0] - before[0], now[1] - before[1], now[2] - before[2]))
            before = now

    points = []
    gold_count = sum(map(len, targets.values()))
    precision_credit, recall_credit, kept_count = 0.0, 0.0, 0
    for threshold in sorted(changes, reverse=True):
        for precision_change, recall_change, count_change in changes[threshold]:
            precision_credit += precision_change
            recall_credit += recall_change
            kept_count += count_change
        points.append(Point(precision_credit / kept_count, recall_credit / gold_count, threshold))
    return Curve(tuple(points))


def by_sentence(
    extractions: Iterable[Extraction], *, key: Callable[[str], str] = sentence_key
) -> defaultdict[str, list[Extraction]]:
    groups = defaultdict(list)
    for extraction in extractions:
        groups[key(extraction.sentence)].append(extraction)
    return groups
