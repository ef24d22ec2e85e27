import csv
import gzip
import json
from pathlib import Path

import pytest

pytest.importorskip("lemminflect")

from spacy_quore.corpora.questions import read_questions

STORY = "Zoë built a mill.\r\n\r\nShe sold it to Ben Ash."
MILL, BEN, BEN_ASH = (10, 16), (36, 39), (36, 43)


def write_json(path: Path, data: list[dict]) -> Path:
    path.write_text(json.dumps({"data": data}, ensure_ascii=False), encoding="utf-8")
    return path


def write_csv(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_squad(path: Path, spans: list[tuple[int, int]], **extra: object) -> Path:
    answers = [{"text": STORY[start:end], "answer_start": start} for start, end in spans]
    question = {"id": "q", "question": "Who?", "answers": answers, **extra}
    return write_json(path, [{"paragraphs": [{"context": STORY, "qas": [question]}]}])


@pytest.mark.parametrize(
    ("spans", "expected"),
    [([MILL], MILL), ([BEN, BEN_ASH, BEN_ASH], BEN_ASH), ([BEN_ASH, BEN], BEN), ([], None)],
)
def test_squad_takes_the_commonest_then_the_shortest_answer(tmp_path, spans, expected):
    [question] = read_questions(write_squad(tmp_path / "squad.json", spans))
    assert (question.id, question.text, question.passage) == ("q", "Who?", STORY)
    assert question.answer == expected


def test_squad_2_impossible_question_has_no_answer(tmp_path):
    plausible = [{"text": "Ben", "answer_start": 36}]
    path = write_squad(tmp_path / "squad.json", [], is_impossible=True, plausible_answers=plausible)
    assert read_questions(path)[0].answer is None


def test_byte_order_mark_is_ignored(tmp_path):
    path = write_squad(tmp_path / "squad.txt", [MILL])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert read_questions(path)[0].answer == MILL


def test_newsqa_json(tmp_path):
    verdicts = [{"s": 10, "e": 16}, {"noAnswer": True}, {"badQuestion": True}]
    asked = [{"q": "What?", "consensus": verdict} for verdict in verdicts]
    story = {"storyId": "./stories/abc.story", "text": STORY, "questions": asked}
    questions = read_questions(write_json(tmp_path / "news.json", [story]))
    assert [(question.id, question.answer) for question in questions] == [
        ("abc-0", MILL),
        ("abc-1", None),
        ("abc-2", None),
    ]


@pytest.mark.parametrize(
    ("ranges", "validated", "expected"),
    [
        ("36:43|10:16,36:43|None", "", "Ben Ash"),
        ("36:43|None|None", '{"none": 1, "36:43": 2}', "Ben Ash"),
        ("36:43|None|None", "", None),
        ("36:43|10:16", '{"bad_question": 2, "10:16": 1}', None),
    ],
)
def test_newsqa_combined_csv(tmp_path, ranges, validated, expected):
    row = {
        "story_id": "abc.story",
        "question": "Who?",
        "answer_char_ranges": ranges,
        "validated_answers": validated,
        "story_text": STORY,
    }
    [question] = read_questions(write_csv(tmp_path / "news.csv", [row]))
    assert (question.answer and question.passage[slice(*question.answer)]) == expected


def test_newsqa_split_csv_is_detokenized(tmp_path):
    story = "-LRB- Wire -RRB- Ben 's mill did n't cost $ 5 , he said . `` Never . ''"
    rows = [
        {
            "story_id": "abc",
            "story_text": story,
            "question": "What ?",
            "answer_token_ranges": ranges,
        }
        for ranges in ("3:6,9:11", "-1:-1", "90:91")
    ]
    first, *others = read_questions(write_csv(tmp_path / "train.csv", rows))
    assert first.passage == "(Wire) Ben's mill didn't cost $5, he said. “Never.”"
    assert (first.text, first.passage[slice(*first.answer)]) == ("What?", "Ben's mill")
    assert [(other.id, other.answer) for other in others] == [("abc-1", None), ("abc-2", None)]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "some prose",
        "a,b\n1,2\n",
        "[1, 2]",
        '{"data": [',
        '{"rows": []}',
        '{"data": [3]}',
        '{"data": [{"title": "x"}]}',
        "story_id,story_text,question,answer_token_ranges\nabc,text\n",
    ],
)
def test_unknown_format(tmp_path, content):
    path = tmp_path / "other.txt"
    path.write_text(content)
    with pytest.raises(ValueError, match=r"other\.txt is of no known format"):
        read_questions(path)


def test_compressed_file(tmp_path):
    path = tmp_path / "squad.json.gz"
    path.write_bytes(gzip.compress(b'{"data": []}'))
    with pytest.raises(ValueError, match="unpack"):
        read_questions(path)
