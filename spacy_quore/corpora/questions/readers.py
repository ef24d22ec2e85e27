"""Read SQuAD and NewsQA files into one record type."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...queries import Offsets
from ..treebank import BRACKETS

FORMATS = "SQuAD JSON (1.1 or 2.0), or NewsQA's combined JSON, combined CSV or split CSV"
TREEBANK_ESCAPES = BRACKETS | {"``": "“", "''": "”", "`": "‘"}
ATTACHES_LEFT = re.compile(r"[.,;:!?%)\]}”]+|n't|'(s|d|m|ll|re|ve)?")
ATTACHES_RIGHT = re.compile(r"[(\[{“‘$]")


@dataclass(frozen=True)
class Question:
    """A question on a passage, with its answer's character offsets (None if unanswerable)."""

    id: str
    text: str
    passage: str
    answer: Offsets | None


def read_questions(path: str | Path) -> list[Question]:
    """Read a plain UTF-8 file of SQuAD or NewsQA, telling the format from the content.

    Raises ValueError if the file is of no known format.
    """
    try:
        # NewsQA's offsets count carriage returns, so line ends must not be translated.
        with open(path, encoding="utf-8-sig", newline="") as file:
            is_json = file.read(1024).lstrip().startswith("{")
            file.seek(0)
            return list(_read_json(json.load(file)) if is_json else _read_csv(csv.DictReader(file)))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text. If it is compressed, unpack it.") from error
    except (AttributeError, KeyError, TypeError, ValueError, csv.Error) as error:
        detail = f"no field {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is of no known format ({detail}). Expected {FORMATS}.") from error


def _read_json(content: dict[str, Any]) -> Iterator[Question]:
    for entry in content["data"]:
        yield from _read_newsqa_story(entry) if "storyId" in entry else _read_squad_article(entry)


def _read_squad_article(article: dict[str, Any]) -> Iterator[Question]:
    for paragraph in article["paragraphs"]:
        for question in paragraph["qas"]:
            answers = [] if question.get("is_impossible") else question["answers"]
            votes = [
                (one["answer_start"], one["answer_start"] + len(one["text"])) for one in answers
            ]
            yield Question(
                str(question["id"]), question["question"], paragraph["context"], _elect(votes)
            )


def _read_newsqa_story(story: dict[str, Any]) -> Iterator[Question]:
    for number, question in enumerate(story["questions"]):
        consensus = question["consensus"]
        answer = (consensus["s"], consensus["e"]) if "s" in consensus else None
        yield Question(_newsqa_id(story["storyId"], number), question["q"], story["text"], answer)


def _read_csv(rows: "csv.DictReader[str]") -> Iterator[Question]:
    columns = set(rows.fieldnames or ())
    if not columns & {"answer_char_ranges", "answer_token_ranges"}:
        raise ValueError("neither a JSON object nor a table with a column of answer ranges")
    read_row = _read_combined_row if "answer_char_ranges" in columns else _read_split_row
    seen: Counter[str] = Counter()
    for row in rows:
        if None in row.values():
            raise ValueError(f"the row ending on line {rows.line_num} is cut short")
        story = row["story_id"]
        yield Question(_newsqa_id(story, seen[story]), *read_row(row))
        seen[story] += 1


def _read_combined_row(row: dict[str, str]) -> tuple[str, str, Offsets | None]:
    # Validators were called in when the first readers disagreed, so they have the last word.
    votes = Counter(json.loads(row.get("validated_answers") or "{}"))
    votes = votes or Counter(re.split("[|,]", row["answer_char_ranges"]))
    answer = _elect(_parse_range(vote) for vote in votes.elements())
    return row["question"], row["story_text"], answer


def _read_split_row(row: dict[str, str]) -> tuple[str, str, Offsets | None]:
    passage, offsets = _detokenize(row["story_text"])
    tokens = _parse_range(row["answer_token_ranges"].split(",")[0])
    answer = None
    if tokens and tokens[0] < tokens[1] <= len(offsets):
        answer = offsets[tokens[0]][0], offsets[tokens[1] - 1][1]
    return _detokenize(row["question"])[0], passage, answer


def _detokenize(tokenized: str) -> tuple[str, list[Offsets]]:
    """Undo Penn Treebank tokenization, and give each token's offsets in the result."""
    text, previous = "", ""
    offsets = []
    for escaped in tokenized.split():
        token = TREEBANK_ESCAPES.get(escaped, escaped)
        if text and not ATTACHES_LEFT.fullmatch(token) and not ATTACHES_RIGHT.fullmatch(previous):
            text += " "
        offsets.append((len(text), len(text) + len(token)))
        text += token
        previous = token
    return text, offsets


def _parse_range(text: str) -> Offsets | None:
    """Read "3:7". Anything else ("None", "bad_question", "-1:-1") means no answer."""
    match = re.fullmatch(r"(\d+):(\d+)", text.strip())
    return (int(match[1]), int(match[2])) if match else None


def _elect(votes: Iterable[Offsets | None]) -> Offsets | None:
    """The commonest vote. Ties go to the shortest span, which makes the cleanest argument."""
    counts = Counter(votes)
    spans = [span for span in counts if span]
    best = min(spans, key=lambda span: (-counts[span], span[1] - span[0]), default=None)
    return best if counts[best] >= counts[None] else None


def _newsqa_id(story: str, number: int) -> str:
    return f"{Path(story).stem}-{number}"
