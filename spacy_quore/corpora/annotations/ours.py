"""Our two kinds of JSON lines: a text with its relations, and a relation as `extract` writes it."""

from ..labelled import Row
from .labels import Labelled
from .offsets import Mark, Ruler


def read_row(row: Row) -> Labelled:
    relations = [(f"relation {n}", fields) for n, fields in enumerate(row["relations"], 1)]
    return Labelled(row["text"], partial=bool(row.get("partial")), relations=relations)


def sentence_key(line: Row) -> tuple[str, int, str]:
    """The same for the lines that `extract` wrote for one sentence."""
    return str(line.get("document")), line["sentence"]["start_char"], line["sentence"]["text"]


def add_extracted(labelled: Labelled, line: Row, name: str) -> None:
    ruler, offset = Ruler(labelled.text, utf16=False), line["sentence"]["start_char"]

    def locate(span: Row) -> list[int]:
        start, end = span["start_char"] - offset, span["end_char"] - offset
        return ruler.locate(Mark(start, end, span["text"]))

    with labelled.attempt(name):
        fields = {
            "arguments": [locate(span) for span in line["arguments"]],
            "slots": [[locate(span) for span in slot] for slot in line["slots"]],
            "implicit": line["label"] if line["implicit"] else None,
            "neg": line.get("negated"),
            "maybe": line.get("uncertain"),
            "by": line.get("source") and locate(line["source"]),
        }
        _check_triple(line)
        labelled.relations.append((name, fields))


def _check_triple(line: Row) -> None:
    """A correction made only to the strings that repeat the spans must not vanish."""
    subject, other = (span["text"] for span in line["arguments"][:2])
    relation = line["label"] if line["implicit"] else line["triples"][0][1]
    for field, words in {"subject": subject, "relation": relation, "object": other}.items():
        if "".join(line.get(field, words).split()) != "".join(words.split()):
            raise ValueError(f"has the {field} {line[field]!r}, but its other fields say {words!r}")
