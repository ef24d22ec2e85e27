"""BenchIE's rules, on cases worked out by hand."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_quore.scoring.benchie import Fact, score_benchie
from spacy_quore.scoring.extraction import Extraction, Score

SENTENCE = "Ann moved to the old town of Rye and Bo sold figs ."
GOLD: dict[str, list[Fact]] = {
    SENTENCE: [
        [("Ann", "moved to", "[the] [old] town [of Rye]"), ("Ann", "moved", "to Rye")],
        [("Bo", "sold", "figs")],
    ],
    "Cy hums tunes .": [[("Cy", "hums", "tunes")]],
}


def parse(text: str, sentence: str = SENTENCE) -> Extraction:
    subject, relation, *rest = text.split("|")
    return Extraction(sentence, relation, (subject, *rest))


@pytest.mark.parametrize(
    ("text", "hits"),
    [
        ("Ann|moved to|town", True),
        ("Ann|moved to|the old town of Rye", True),
        ("Ann|moved  to |old town", True),
        ("Ann|moved|to Rye", True),
        ("Ann|moved to|the town|of Rye", True),
        ("Ann|moved to|town of", False),
        ("Ann|moved to|old the town", False),
        ("Ann|moved to|Rye", False),
        ("ann|moved to|town", False),
        ("Ann|moved", False),
    ],
)
def test_a_triple_must_equal_one_wording(text: str, hits: bool) -> None:
    assert score_benchie(GOLD, [parse(text)]) == (Score(1, 1 / 3) if hits else Score(0, 0))


def test_a_second_hit_is_free_but_every_miss_costs() -> None:
    texts = ["Ann|moved to|town", "Ann|moved|to Rye", "Bo|sold|figs", *["Bo|ate|figs"] * 2]
    score = score_benchie(GOLD, map(parse, texts))
    assert (score.precision, score.recall, score.f1) == pytest.approx((1 / 2, 2 / 3, 4 / 7))


def test_only_the_first_fitting_fact_is_hit() -> None:
    gold = {SENTENCE: [[("Bo", "sold", "[ripe] figs")], [("Bo", "sold", "figs")]]}
    assert score_benchie(gold, [parse("Bo|sold|figs")] * 2) == Score(1, 1 / 2)


def test_facts_belong_to_their_sentence_and_unknown_sentences_are_ignored() -> None:
    predicted = [parse("Bo|sold|figs"), parse("Cy|hums|tunes"), parse("Di|ate|figs", "Other .")]
    assert score_benchie(GOLD, predicted) == Score(1 / 2, 1 / 3)


def test_nothing_to_score() -> None:
    assert score_benchie(GOLD, []).f1 == score_benchie({}, [parse("Bo|sold|figs")]).f1 == 0


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["ripe", "very big", ","]), st.booleans()), max_size=6))
def test_any_choice_of_optional_stretches_hits(stretches: list[tuple[str, bool]]) -> None:
    pattern = " ".join(f"[{words}]" for words, _ in stretches)
    chosen = " ".join(words for words, present in stretches if present)
    gold = {SENTENCE: [[("Bo", "sold", f"{pattern} figs")]]}
    assert score_benchie(gold, [parse(f"Bo|sold|{chosen} figs")]).f1 == 1
