"""Sentences with the confident binary tuples that OpenIE 4 found in them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import srsly

from ...queries import Context, GoldQuery, Offsets
from ..files import expecting
from .contexts import NOT_A_SPAN
from .placing import occurrences, place, single_spaced

MIN_CONFIDENCE = 0.9

_ROW = re.compile(r"\| (\d\.\d+) \| (?:Context\(.*?\)\):)?\((.*)\) \|")
_TIME_OR_PLACE = re.compile(r"^[TL]:")


class _Extraction(NamedTuple):
    confidence: float
    parts: Sequence[str]  # Subject, relation, objects.


def read_span_oie(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """SpanOIE's training data (Zhan and Zhao, 2020): a JSON list of sentences with `tuples`."""
    with expecting("SpanOIE's JSON", path):
        for number, entry in enumerate(srsly.read_json(path)):
            extractions = [
                _Extraction(float(row["score"]), [row["arg0"], row["relation"], *row["args"]])
                for row in entry["tuples"]
            ]
            yield from _context(entry["sentence"], extractions, f"{path.stem}_{number}", dropped)


def read_tupleinf(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """TupleInf (Khot et al., 2017) as Markdown: each quoted sentence has a table of tuples."""
    with expecting("TupleInf's Markdown", path):
        blocks = re.split(r"^> ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
        if not blocks:
            raise ValueError("no line starts with '> '")
        for number, block in enumerate(blocks):
            sentence, _, table = block.partition("\n")
            extractions = map(_from_row, re.findall(r"^\| \d.*", table, flags=re.MULTILINE))
            yield from _context(sentence, extractions, f"{path.stem}_{number}", dropped)


def _from_row(row: str) -> _Extraction:
    if not (match := _ROW.match(row)):
        raise ValueError(f"no tuple in {row!r}")
    parts = [_TIME_OR_PLACE.sub("", part) for part in match[2].split("; ")]
    return _Extraction(float(match[1]), parts)


def _context(
    sentence: str, extractions: Iterable[_Extraction], name: str, dropped: Counter[str]
) -> Iterator[Context]:
    """The sentence with all its usable tuples, unless it has none."""
    text = single_spaced(sentence)
    tuples: list[list[Offsets]] = []
    for confidence, parts in extractions:
        if confidence < MIN_CONFIDENCE:
            dropped[f"confidence below {MIN_CONFIDENCE}"] += 1
        elif len(parts) != 3 or not all(part.strip() for part in parts):
            dropped["not two arguments"] += 1
        elif not all(choices := [occurrences(text, part) for part in parts]):
            dropped[NOT_A_SPAN] += 1
        elif (placed := place(choices)) in tuples:
            dropped["repeats a tuple"] += 1
        else:
            tuples.append(placed)
    queries = [
        GoldQuery(f"{name}_{number}", (subject, object_), (relation,))
        for number, (subject, relation, object_) in enumerate(tuples)
    ]
    if queries:
        arguments = sorted({argument for query in queries for argument in query.arguments})
        yield Context(text, tuple(arguments), tuple(queries))
