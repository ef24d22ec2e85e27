"""SAOKE (Sun et al., 2018): its own JSON lines, and AntNLP's tags of each sentence's first fact."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress, product, zip_longest
from pathlib import Path
from typing import Any

import srsly

from ...queries import Context
from ..files import expecting
from .contexts import fact, merge
from .locate import closest, occurrences
from .tags import tagged_spans

_EMPTY = ("_", "")
_SYMBOLS = frozenset({"ISA", "DESC", "IN", "BIRTH", "DEATH", "NOT", "="})
# In a predicate, where the objects stand, in turn.
_PLACEHOLDER = re.compile(r"(?<![A-Wa-z])[XYZ](?![A-Wa-z])")
_INNERMOST_LIST = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")


def read_saoke(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read `natural` and `logic`. The arguments are the subject, the objects, time and place."""
    with expecting("SAOKE's JSON lines", path):
        facts = (
            found
            for row in srsly.read_jsonl(path)
            for record in row["logic"]
            for found in _facts(row["natural"], record, dropped)
        )
        yield from merge(facts, dropped)


def _facts(text: str, record: dict[str, Any], dropped: Counter[str]) -> Iterator[Context]:
    predicate, subject = record["predicate"].strip(), record["subject"].strip()
    objects = [field.strip() for field in record["object"] if field.strip() not in _EMPTY]
    setting = [field for key in ("time", "place") if (field := record[key].strip()) not in _EMPTY]
    if predicate in _SYMBOLS or predicate in _EMPTY:
        dropped["symbolic predicate"] += 1
    elif subject in _EMPTY:
        dropped["no subject"] += 1
    elif not objects and not setting:
        dropped["only one argument"] += 1
    else:
        for relation, *arguments in product(*map(expand, [predicate, subject, *objects, *setting])):
            yield from _located(text, relation, arguments, dropped)


def expand(field: str) -> list[str]:
    """Every reading of a field with lists: `[a|b]c` is `ac` and `bc`."""
    found = _INNERMOST_LIST.search(field)
    if not found:
        return [field]
    before, after = field[: found.start()], field[found.end() :]
    readings = (expand(before + item.strip() + after) for item in found[1].split("|"))
    return list(dict.fromkeys(reading for many in readings for reading in many))


def _located(
    text: str, predicate: str, arguments: list[str], dropped: Counter[str]
) -> Iterator[Context]:
    # A predicate that is written out, as one about X-rays is, has no placeholder.
    pieces = [predicate] if predicate in text else _PLACEHOLDER.split(predicate)
    subject, *others = arguments
    reading = [(subject, True)]  # Each string, and whether it is an argument.
    for piece, argument in zip_longest(pieces, others):
        reading += [part for part in ((piece, False), (argument, True)) if part[0]]
    if not all(occurrences(text, argument) for argument in arguments):
        dropped["argument not in the text"] += 1
    elif not any(pieces) or not all(piece in text for piece in pieces):
        dropped["relation not in the text"] += 1
    elif found := closest(occurrences(text, string) for string, _ in reading):
        placed = list(compress(found, (is_argument for _, is_argument in reading)))
        yield fact(text, placed, set(found) - set(placed))
    else:
        dropped["parts overlap"] += 1


def read_blocks(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The text and the tags of each block of `character<TAB>tag` lines."""
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        if rows := [line.rpartition("\t") for line in block.split("\n") if line]:
            yield "".join(row[0] for row in rows), [row[2] for row in rows]


def read_first_facts(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read AntNLP's tags. They mark every occurrence of a string, so the closest are taken."""
    with expecting("a table of characters and tags", path):
        yield from merge(_first_facts(path, dropped), dropped)


def _first_facts(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    for text, tags in read_blocks(path):
        spans = tagged_spans(tags)
        # One role's tags can overwrite a part of another's.
        if spans is None or any(len({text[a:b] for a, b in many}) > 1 for many in spans.values()):
            dropped["broken tags"] += 1
        elif not spans["S"] or not spans["O"]:
            dropped["argument not in the text"] += 1
        elif found := closest([spans["S"], spans["R"], spans["O"]]):
            yield fact(text, [found[0], found[2]], [found[1]])
        else:
            dropped["relation not in the text"] += 1
