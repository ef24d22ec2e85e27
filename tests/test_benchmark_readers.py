"""The readers of gold files and released output, on invented files in each format."""

from collections.abc import Callable
from pathlib import Path

import pytest

from spacy_quore.corpora import benchmarks, peers
from spacy_quore.scoring.extraction import Extraction

Write = Callable[..., Path]

SENTENCE = "Zoë fed cats ."
FED = Extraction(SENTENCE, "fed", ("Zoë", "cats"))


@pytest.fixture
def write(tmp_path: Path) -> Write:
    """Write lines to a file, with `|` standing for a tab."""

    def write(*lines: str) -> Path:
        path = tmp_path / "file.txt"
        path.write_text("\n".join(lines).replace("|", "\t"), encoding="utf-8")
        return path

    return write


def test_sentences(write: Write) -> None:
    assert benchmarks.read_sentences(write(SENTENCE, "Bo ran .")) == [SENTENCE, "Bo ran ."]


def test_carb_drops_context_and_padding(write: Write) -> None:
    path = write(f"{SENTENCE}|fed |Zoë |cats|C: Bo said|", "", f"{SENTENCE}|fed|Zoë|cats|T: today")
    assert benchmarks.read_carb(path) == [FED, FED._replace(arguments=("Zoë", "cats", "T: today"))]


def test_implicit_takes_the_whole_relation(write: Write) -> None:
    path = write(f"{SENTENCE} |cares |cares for |Zoë |cats|")
    assert benchmarks.read_implicit(path) == [FED._replace(relation="cares for")]


def test_benchie(write: Write) -> None:
    path = write(
        f"sent_id:1|{SENTENCE}",
        "1--> Cluster 1:",
        "Zoë --> fed --> [the] cats",
        "Zoë --> fed --> them ",
        "1-->Cluster 2:",
        "cats --> were fed by --> Zoë",
        "",
        "sent_id:2|Oh .",
    )
    assert benchmarks.read_benchie(path) == {
        SENTENCE: [
            [("Zoë", "fed", "[the] cats"), ("Zoë", "fed", "them")],
            [("cats", "were fed by", "Zoë")],
        ],
        "Oh .": [],
    }


def test_benchie_wordings_need_a_cluster(write: Write) -> None:
    with pytest.raises(ValueError, match="found 'Zoë --> fed --> cats'"):
        benchmarks.read_benchie(write(f"sent_id:1|{SENTENCE}", "Zoë --> fed --> cats"))


def test_a_short_line_is_named(write: Write) -> None:
    with pytest.raises(ValueError, match=r"Line 3 of .* has 1 "):
        benchmarks.read_carb(write(f"{SENTENCE}|fed|Zoë", "", SENTENCE))


def test_openie4(write: Write) -> None:
    start = "0.5||SimpleArgument(Zoë,List([0, 3)))|Relation(fed,List([4, 7)))"
    path = write(
        f"{start}|SimpleArgument(cats (big, old),List([8, 12)))|{SENTENCE}", f"{start}||{SENTENCE}"
    )
    assert peers.read_openie4(path) == [
        Extraction(SENTENCE, "fed", ("Zoë", "cats (big, old)"), 0.5)
    ]


def test_clausie(write: Write) -> None:
    path = write("Bo ran .", '1|"Bo"|"ran"|-1.0', SENTENCE, '2|"Zoë"|"fed"|"cats"|-2.5')
    assert peers.read_clausie(path) == [FED._replace(confidence=-2.5)]


def test_props(write: Write) -> None:
    path = write(f"-2.5|{SENTENCE}|fed|subj|Zoë |dobj|cats ", "", f"-3|{SENTENCE}|cats|")
    assert peers.read_props(path) == [
        FED._replace(confidence=-2.5),
        Extraction(SENTENCE, "cats", (), -3),
    ]


def test_reverb(write: Write) -> None:
    path = write(f"input.txt|1|Zoë|fed|cats|0|1|1|2|2|3|0.5|{SENTENCE}|tags|chunks|zoë|feed|cat")
    assert peers.read_reverb(path) == [FED._replace(confidence=0.5)]


def test_neural(write: Write) -> None:
    path = write(
        "SENT 1: ('Zoë', 'fed', 'cats', '.')",
        "PRED 1: Zoë <> fed <> cats",
        "PRED SCORE: -1.5000",
        "",
        "BEST HYP:",
        "[-1.5000] ['Zoë', '<>', 'fed', '<>', 'cats']",
        "[-2.0000] ['Zoë', '<>', 'fed']",
        """[-3.0000] ['Zoë', "'s", 'pets', '<>', 'are', '<>', 'cats']""",
        "PRED AVG SCORE: -0.5000, PRED PPL: 1.6487",
    )
    assert peers.read_neural(path) == [
        FED._replace(confidence=-1.5),
        Extraction(SENTENCE, "are", ("Zoë 's pets", "cats"), -3),
    ]


def test_benchie_system(write: Write) -> None:
    assert peers.read_benchie_system(write("2|Zoë|fed|cats"), ["Oh .", SENTENCE]) == [FED]


@pytest.mark.parametrize("number", [0, 2])
def test_benchie_system_needs_every_sentence(write: Write, number: int) -> None:
    with pytest.raises(ValueError, match=f"names sentence {number}"):
        peers.read_benchie_system(write(f"{number}|Zoë|fed|cats"), [SENTENCE])
