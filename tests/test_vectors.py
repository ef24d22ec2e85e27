"""The implicit-tuple scorers, with plane vectors whose cosines are known, and their plot."""

import math
from itertools import permutations
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_quore.scoring.extraction import Extraction
from spacy_quore.scoring.vectors import (
    fix_threshold,
    load_vectors,
    make_similarity,
    score_labels,
    score_vectors,
)

GLOVE = "owns 1 0\nhas 4 3\nlikes 3 4\nsold 0 1\nann 1 0\nbo 0 1\ncats 1 0\ndogs 0 1\n. . . 1 1\n"


@pytest.fixture(scope="module")
def vocab(tmp_path_factory: pytest.TempPathFactory) -> Vocab:
    path = tmp_path_factory.mktemp("vectors") / "glove.txt"
    path.write_text(GLOVE, encoding="utf-8")
    return load_vectors(path)


def parse(text: str, confidence: float = 1.0, sentence: str = "One .") -> Extraction:
    subject, relation, *rest = text.split("|")
    return Extraction(sentence, relation, (subject, *rest), confidence)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param("Ann|owns|cats", "ann|HAS|cats .", 0.8, id="case and punctuation"),
        pytest.param("Ann|owns|cats", "Bo|has|cats", 0, id="worst slot"),
        pytest.param("Ann|owns|cats", "Ann|owns|cats|dogs", math.sqrt(0.5), id="joined mean"),
        pytest.param("Ann|owns|cats", "Ann|owns|zorbly cats", 1, id="unknown word"),
        pytest.param("Zed|owns|cats", "Zed|owns|cats", 1, id="same unknown name"),
        pytest.param("Zed|owns|cats", "Yul|owns|cats", 0, id="other unknown name"),
        pytest.param("Ann|owns|cats", "Ann|owns", 0, id="no object"),
    ],
)
def test_similarity(vocab: Vocab, first: str, second: str, expected: float) -> None:
    assert make_similarity(vocab)(parse(first), parse(second)) == pytest.approx(expected)


def test_curve_pairs_one_to_one_on_gold_sentences(vocab: Vocab) -> None:
    gold = [parse("Ann|owns|cats"), parse("Bo|sold|dogs")]
    predicted = [
        parse("Ann|has|cats", 0.9),
        parse("Ann|owns|cats", 0.5),
        parse("Bo|sold|dogs", 0.7, "Other ."),
    ]
    points = score_vectors(gold, predicted, vocab, threshold=0.75).points
    assert [(point.precision, point.recall) for point in points] == [(1, 1 / 2), (1 / 2, 1 / 2)]
    assert score_vectors(gold, predicted, vocab, threshold=0.85).best.threshold == 0.5


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sets(st.sampled_from("wxyz")), min_size=4, max_size=4))
def test_pairing_is_the_largest_possible(objects: list[set[str]]) -> None:
    gold = [parse(f"Ann|owns|{letter}") for letter in "wxyz"]
    predicted = [parse(f"Ann|owns|{' '.join(sorted(letters))}") for letters in objects]
    largest = max(
        sum(letter in letters for letter, letters in zip(order, objects, strict=True))
        for order in permutations("wxyz")
    )
    assert score_labels(gold, predicted).points[-1].recall == largest / 4


def test_threshold_is_the_lowest_that_rejects_enough(vocab: Vocab) -> None:
    # Three equally likely pairs, of cosine 0, 0.6 and 0.8. The repeat must not pair with itself.
    gold = [parse(f"Ann|{relation}|cats") for relation in ("owns", "OWNS", "has", "sold")]
    assert fix_threshold(gold, vocab, rejected=0.5, pairs=300) == pytest.approx(0.6)
    threshold = fix_threshold(gold, vocab, pairs=300)
    closest = make_similarity(vocab)(gold[0], gold[2])
    assert math.nextafter(threshold, 0) == closest == pytest.approx(0.8)


def test_threshold_needs_different_tuples_and_a_share(vocab: Vocab) -> None:
    with pytest.raises(ValueError, match="two or more"):
        fix_threshold([parse("Ann|owns|cats")] * 2, vocab)
    with pytest.raises(ValueError, match="got 95"):
        fix_threshold([parse("Ann|owns|cats"), parse("Bo|sold|dogs")], vocab, rejected=95)


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("Lee|Mayor of|Rye", True),
        ("Ann|was a mayor of|the|town", True),
        ("Ann|[is] mayor [of]|Rye", True),
        ("Ann|is the mayor in|Rye", False),
        ("Ann|is the mayor of|the city of Ely", False),
        ("Rye|is the mayor of|Ann", False),
        ("Ann|is the mayor of", False),
    ],
)
def test_labels(text: str, matches: bool) -> None:
    gold = [parse("Ann Lee|is the mayor of|the town of Rye")]
    assert score_labels(gold, [parse(text)]).best.f1 == matches


def test_vectors_load_from_a_pipeline(vocab: Vocab, tmp_path: Path) -> None:
    spacy.blank("en", vocab=vocab).to_disk(tmp_path)
    assert list(load_vectors(tmp_path).get_vector("has")) == [4, 3]


def test_a_pipeline_without_vectors_is_refused() -> None:
    with pytest.raises(ValueError, match="no word vectors"):
        load_vectors("blank:en")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no word vectors"), ("ann 1 0\nbo 1\n", "line 2"), ("not some vectors\n", "line 1")],
)
def test_a_bad_glove_file_is_refused(tmp_path: Path, text: str, message: str) -> None:
    path = tmp_path / "glove.txt"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        load_vectors(path)


def test_plot(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    from spacy_quore.scoring.plot import plot_curves

    gold = [parse("Ann|owns|cats")]
    path = tmp_path / "curves.png"
    plot_curves({"perfect": score_labels(gold, gold), "silent": score_labels(gold, [])}, path)
    assert path.read_bytes().startswith(b"\x89PNG")
