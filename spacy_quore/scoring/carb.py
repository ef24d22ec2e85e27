"""CaRB's default scorer (Bhardwaj et al., 2019): partial credit for the words of each slot.

Its oddities are kept, since figures can be compared with published ones only under them.
"""

from collections import Counter
from collections.abc import Iterable

from .extraction import Curve, Extraction, Score, trace_curve

_FORMS_OF_BE = frozenset({"be", "is", "am", "are", "was", "were", "been", "being"})
_REPORTING_VERBS = ("said", "told", "added", "adds", "says")


def score_carb(gold: Iterable[Extraction], predicted: Iterable[Extraction]) -> Curve:
    """Score predictions at every confidence. Only those on gold sentences count."""
    return trace_curve(gold, predicted, _compare, _credit)


def _compare(gold: Extraction, predicted: Extraction) -> Score:
    gold_slots, slots = _argument_slots(gold), _argument_slots(predicted)
    gold_relation, relation = gold.relation.split(), predicted.relation.split()
    shared = _count_shared(gold_relation, relation)
    if relation.count("be") > gold_relation.count("be") and _FORMS_OF_BE & set(gold_relation):
        shared += 1
    if not shared or len(slots) < len(gold_slots):
        return Score(0.0, 0.0)

    def overlap(order: list[list[str]]) -> Score:
        order = order[: len(gold_slots)]
        total = shared + sum(map(_count_shared, gold_slots, order))
        return Score(
            total / (len(relation) + sum(map(len, order))),
            total / (len(gold_relation) + sum(map(len, gold_slots))),
        )

    # Annotators put the speaker on either side of a reporting verb.
    reported = any(verb in gold.relation for verb in _REPORTING_VERBS)
    orders = [slots, slots[::-1]] if reported else [slots]
    return max(map(overlap, orders), key=lambda score: (score.precision, score.recall))


def _argument_slots(extraction: Extraction) -> list[list[str]]:
    subject, _, rest = extraction.triple
    return [subject.split(), rest.split()][: len(extraction.arguments)]


def _count_shared(first: list[str], second: list[str]) -> int:
    return (Counter(first) & Counter(second)).total()


def _credit(rows: list[list[Score]]) -> tuple[float, float]:
    """Precision pairs greedily one to one, but one prediction may recall many gold tuples."""
    columns = list(zip(*rows, strict=True))
    recall = sum(max(score.recall for score in column) for column in columns)
    pairs = [
        (score.precision, target, prediction)
        for target, column in enumerate(columns)
        for prediction, score in enumerate(column)
    ]
    precision = 0.0
    paired_targets, paired_predictions = set(), set()
    for value, target, prediction in sorted(pairs, key=lambda pair: -pair[0]):
        if target not in paired_targets and prediction not in paired_predictions:
            paired_targets.add(target)
            paired_predictions.add(prediction)
            precision += value
    return precision, recall
