"""CaRB's rules and the shared curve, on cases worked out by hand."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_quore.scoring.carb import score_carb
from spacy_quore.scoring.extraction import Extraction

quick = settings(max_examples=50, derandomize=True, database=None, deadline=None)
phrases = st.lists(st.sampled_from(["ann", "bo", "said", "is"]), min_size=1, max_size=3).map(
    " ".join
)
extractions = st.builds(
    Extraction,
    st.sampled_from(["One .", "Two ."]),
    phrases,
    st.lists(phrases, max_size=3).map(tuple),
    st.sampled_from([0.2, 0.5, 0.9]),
)


def parse(text: str, confidence: float = 1.0, sentence: str = "One .") -> Extraction:
    subject, relation, *rest = text.split("|")
    return Extraction(sentence, relation, (subject, *rest), confidence)


def score(gold: list[str], predicted: list[str]) -> tuple[float, float]:
    best = score_carb(map(parse, gold), map(parse, predicted)).best
    return best.precision, best.recall


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        pytest.param("Ann|fed|the old cat", "Ann|fed|a cat", (3 / 4, 3 / 5), id="partial"),
        pytest.param("Ann|fed|cats", "ann|fed|cats", (2 / 3, 2 / 3), id="case counts"),
        pytest.param("Ann|fed|cats", "Ann|fed|cats cats", (3 / 4, 1), id="bags"),
        pytest.param("Ann|fed|cats|at noon", "Ann|fed|at noon cats", (1, 1), id="joined"),
        pytest.param("Ann|fed|cats", "Ann|saw|cats", (0, 0), id="no relation word"),
        pytest.param("Ann|fed|cats", "Ann|fed", (0, 0), id="missing slot"),
        pytest.param("Ann|slept", "Ann|slept|at noon", (1, 1), id="extra slot"),
        pytest.param("Ann|was|tall", "Ann|be|tall", (1, 1), id="be"),
        pytest.param("Ann|be|tall", "Ann|was|tall", (0, 0), id="be is one-way"),
        pytest.param("Ann|is to be|tall", "Ann|be|tall", (1, 3 / 5), id="be is not spare"),
        pytest.param("Ann|said|no", "no|said|Ann", (1, 1), id="reporting verb"),
        pytest.param("Ann|fed|cats", "cats|fed|Ann", (1 / 3, 1 / 3), id="no swap"),
    ],
)
def test_one_pair(gold: str, predicted: str, expected: tuple[float, float]) -> None:
    assert score([gold], [predicted]) == pytest.approx(expected)


def test_one_prediction_recalls_many_but_is_paired_once() -> None:
    assert score(["Ann|fed|cats", "Ann|fed|dogs"], ["Ann|fed|cats and dogs"]) == (3 / 5, 1)


def test_a_repeated_prediction_costs_precision() -> None:
    assert score(["Ann|fed|cats"], ["Ann|fed|cats"] * 2) == (1 / 2, 1)


def test_pairing_is_greedy_rather_than_best() -> None:
    # The perfect pair goes first and leaves a pair worth 0; crossing over would give 3/4 + 3/4.
    gold = ["Ann|fed up|cats", "Ann|fed|cats"]
    assert score(gold, ["Ann|fed up|cats", "Ann|up|cats too"])[0] == 1 / 2


def test_sentences_pair_despite_tokenization_and_others_are_ignored() -> None:
    gold = [parse("Ann|fed|cats", sentence="Ann -LRB- 9 -RRB- fed cats .")]
    predicted = [parse("Ann|fed|cats", sentence="Ann (9) fed cats."), parse("Bo|ran")]
    assert score_carb(gold, predicted).best.f1 == 1


def test_curve() -> None:
    gold = [parse("Ann|fed|cats"), parse("Bo|ran", sentence="Two .")]
    predicted = [parse("Bo|ran", 0.1, "Two ."), parse("Ann|fed|cats", 0.9), parse("Ann|hid", 0.5)]
    curve = score_carb(gold, predicted)
    assert [(point.threshold, point.precision, point.recall) for point in curve.points] == [
        (0.9, 1, 1 / 2),
        (0.5, 1 / 2, 1 / 2),
        (0.1, 2 / 3, 1),
    ]
    assert (curve.best.threshold, curve.best.f1) == pytest.approx((0.1, 4 / 5))
    assert curve.auc == pytest.approx(1 / 2 + 1 / 2 * (1 / 2 + 2 / 3) / 2)


def test_nothing_to_score() -> None:
    for curve in score_carb([parse("Bo|ran")], []), score_carb([], [parse("Bo|ran")]):
        assert (curve.points, curve.best.f1, curve.auc) == ((), 0, 0)


def test_a_confidence_must_be_a_number() -> None:
    with pytest.raises(ValueError, match="NaN"):
        score_carb([parse("Bo|ran")], [parse("Bo|ran", math.nan)])


@quick
@given(st.lists(extractions, min_size=1, max_size=6), st.lists(extractions, max_size=8))
def test_each_point_equals_scoring_afresh(
    gold: list[Extraction], predicted: list[Extraction]
) -> None:
    for point in score_carb(gold, predicted).points:
        kept = [
            one._replace(confidence=1) for one in predicted if one.confidence >= point.threshold
        ]
        (fresh,) = score_carb(gold, kept).points
        assert (point.precision, point.recall) == pytest.approx((fresh.precision, fresh.recall))


@quick
@given(st.lists(extractions, min_size=1, max_size=6))
def test_gold_recalls_itself(gold: list[Extraction]) -> None:
    assert score_carb(gold, gold).points[-1].recall == pytest.approx(1)
