"""Triples written as one tag a character."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import srsly

from ...queries import Context, Offsets
from ..files import expecting
from .contexts import fact, merge


def read_tagged(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read CORE-KE's JSON lines of `sentence` and `label`, which hold SAOKE or COER."""
    with expecting("JSON lines of `sentence` and `label`", path):
        yield from merge(_facts(path, dropped), dropped)


def _facts(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    for row in srsly.read_jsonl(path):
        text, tags = row["sentence"], row["label"].split()
        spans = tagged_spans(tags)
        if spans is None or len(tags) != len(text):
            dropped["broken tags"] += 1
        elif len(spans["E1"]) != 1 or len(spans["E2"]) != 1:
            dropped["argument is not one span"] += 1
        elif not spans["R"]:
            dropped["relation not in the text"] += 1
        else:
            yield fact(text, spans["E1"] + spans["E2"], spans["R"])


def tagged_spans(tags: Sequence[str]) -> defaultdict[str, list[Offsets]] | None:
    """The spans of each role in tags such as B-R or BR. None if an I continues no span."""
    spans: defaultdict[str, list[Offsets]] = defaultdict(list)
    for index, tag in enumerate(tags):
        if tag == "O":
            continue
        found = spans[tag[1:].removeprefix("-")]
        if tag.startswith("B"):
            found.append((index, index + 1))
        elif found and found[-1][1] == index:
            found[-1] = (found[-1][0], index + 1)
        else:
            return None
    return spans
