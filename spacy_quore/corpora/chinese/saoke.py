"""SAOKE (Sun et al., 2018): its own JSON lines, and AntNLP's tags of each sentence's first fact."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import srsly

from ...queries import Context
from ..locate import closest, occurrences
from .contexts import fact, merge
from .tags import tagged_spans

_EMPTY = ("_", "")
_SYMBOLS = frozenset({"ISA", "DESC", "IN", "BIRTH", "DEATH", "NOT", "="})
_PLACEHOLDERS = "XYZ"  # In a predicate, where the first, second and third object stand.
_PLACEHOLDER = re.compile(r"(?<![A-Wa-z])([XYZ])(?![A-Wa-z])")
_INNERMOST_LIST = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")


def read_saoke(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read `natural` and `logic`. The arguments are the subject, the objects, time and place."""
    facts = (
        found
        for row in srsly.read_jsonl(path)
        for record in row["logic"]
        for found in _facts(row["natural"], record, dropped)
    )
    return merge(facts, dropped)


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
    parts = [predicate] if predicate in text else _PLACEHOLDER.split(predicate)
    # Strings are the predicate's pieces and numbers are arguments, in the order of reading.
    reading = [1 + _PLACEHOLDERS.index(part) if i % 2 else part for i, part in enumerate(parts)]
    named = [item for item in reading if item in range(len(arguments)) or isinstance(item, str)]
    order: list[int | str] = [0]
    for item in (*filter(None, named), *range(len(arguments))):
        if isinstance(item, str) or item not in order:
            order.append(item)
    pieces = [item for item in order if isinstance(item, str)]
    strings = [item if isinstance(item, str) else arguments[item] for item in order]
    if not all(occurrences(text, argument) for argument in arguments):
        dropped["argument not in the text"] += 1
    elif not pieces or not all(piece in text for piece in pieces):
        dropped["relation not in the text"] += 1
    elif found := closest([occurrences(text, string) for string in strings]):
        spans = [span for item, span in zip(order, found, strict=True) if isinstance(item, str)]
        yield fact(text, [found[order.index(index)] for index in range(len(arguments))], spans)
    else:
        dropped["parts overlap"] += 1


def read_blocks(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The text and the tags of each block of `character<TAB>tag` lines."""
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        if rows := [line.rpartition("\t") for line in block.split("\n") if line]:
            yield "".join(row[0] for row in rows), [row[2] for row in rows]


def read_first_facts(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read AntNLP's tags. They mark every occurrence of a string, so the closest are taken."""
    return merge(_first_facts(path, dropped), dropped)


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
