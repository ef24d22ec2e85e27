"""95% percentile intervals, by resampling a benchmark's sentences."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .benchie import Fact, score_benchie
from .carb import score_carb
from .extraction import Extraction, by_sentence

Interval = tuple[float, float]
RESAMPLES = 1000


def carb_intervals(
    gold: Iterable[Extraction], predicted: Iterable[Extraction], *, seed: int = 0
) -> dict[str, Interval]:
    """For the best F1, whose threshold each resample chooses anew, and for the AUC."""
    targets, predictions = by_sentence(gold), by_sentence(predicted)
    # Each sentence is scored once, as the steps that its sums take when the threshold falls.
    owners, thresholds, changes = [], [], []
    for index, (key, wanted) in enumerate(targets.items()):
        before = np.zeros(3)
        for point in score_carb(wanted, predictions[key]).points:
            count = sum(found.confidence >= point.threshold for found in predictions[key])
            now = np.array([point.precision * count, point.recall * len(wanted), count])
            owners.append(index)
            thresholds.append(point.threshold)
            changes.append(now - before)
            before = now
    ranks = np.unique(np.negative(thresholds), return_inverse=True)[1]
    steps = np.reshape(changes, (-1, 3)).T
    sizes = np.array([len(wanted) for wanted in targets.values()])
    best, areas = [], []
    for weights in resamples(len(targets), seed):
        weighted = steps * weights[owners]
        precise, recalled, kept = (np.bincount(ranks, row).cumsum() for row in weighted)
        precision = np.append(1.0, precise[kept > 0] / kept[kept > 0])
        recall = np.append(0.0, recalled[kept > 0] / (weights @ sizes))
        best.append(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-12)))
        areas.append(np.diff(recall) @ (precision[:-1] + precision[1:]) / 2)
    return {"best_f": _middle(np.array(best)), "auc": _middle(np.array(areas))}


def benchie_interval(
    gold: Mapping[str, Sequence[Fact]], predicted: Iterable[Extraction], *, seed: int = 0
) -> Interval:
    """For F1."""
    predictions = by_sentence(predicted, key=str)
    counts = []
    for sentence, facts in gold.items():
        score = score_benchie({sentence: facts}, predictions[sentence])
        hits = score.recall * len(facts)
        # A second hit on a fact is not judged.
        judged = hits / score.precision if hits else len(predictions[sentence])
        counts.append((2 * hits, judged + len(facts)))
    numerators, denominators = (resamples(len(gold), seed) @ np.array(counts)).T
    return _middle(numerators / np.maximum(denominators, 1))


def resamples(sentences: int, seed: int) -> np.ndarray:
    """(RESAMPLES, sentences): how often each sentence is drawn."""
    chances = np.full(sentences, 1 / sentences)
    return np.random.default_rng(seed).multinomial(sentences, chances, RESAMPLES)


def _middle(values: np.ndarray) -> Interval:
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high
