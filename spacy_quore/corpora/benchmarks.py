"""Readers for the gold files of CaRB, BenchIE, Re-OIE2016 and the implicit set.

Each takes the path of an uncompressed UTF-8 file.
"""

import re
from pathlib import Path
from typing import Any

import srsly

from ..scoring.benchie import Fact, Wording
from ..scoring.extraction import Extraction
from .files import read_rows

_CLUSTER = re.compile(r"\d+--> ?Cluster \d+:")  # One header lacks the space.
# One Chinese header is garbled to "2 0 6 :". The published 994 facts do not count its cluster.
_GARBLED_CLUSTER = re.compile(r"[\d ]+:")
_RE_OIE_ROLES = ("arg0", "arg1", "arg2", "arg3", "temp", "loc")


def read_sentences(path: Path) -> list[str]:
    """Read a benchmark's input sentences, one to a line, as BenchIE and CaRB give them."""
    return ["\t".join(fields) for fields in read_rows(path)]


def read_carb(path: Path) -> list[Extraction]:
    """Read CaRB's gold tuples, without the context arguments that its scorer drops."""
    return [
        Extraction(sentence, relation, tuple(text for text in arguments if "C: " not in text))
        for sentence, relation, *arguments in read_rows(path, columns=3)
    ]


def read_implicit(path: Path) -> list[Extraction]:
    """Read Beckerman and Christakis's `implied.oie`, misplaced tabs and all."""
    return [
        Extraction(sentence, relation, tuple(arguments))
        for sentence, _head, relation, *arguments in read_rows(path, columns=4)
    ]


def read_benchie(path: Path) -> dict[str, list[Fact]]:
    """Read a gold file of BenchIE as the facts of each sentence, in order.

    Chinese comes as it is in the file, with a space between characters.
    """
    gold: dict[str, list[Fact]] = {}
    facts: list[Fact] | None = None
    wordings: list[Wording] | None = None
    for line, *rest in read_rows(path):
        slots = [slot.strip() for slot in line.split("-->")]
        if line.startswith("sent_id:") and rest:
            facts, wordings = gold.setdefault(rest[0], []), None
        elif facts is not None and _CLUSTER.fullmatch(line):
            wordings = []
            facts.append(wordings)
        elif wordings is not None and len(slots) == 3:
            wordings.append((slots[0], slots[1], slots[2]))
        elif wordings is None or not _GARBLED_CLUSTER.fullmatch(line):
            raise ValueError(
                f"Expected a sentence, then a cluster, then its wordings in {path}, "
                f"but found {line!r}. Check that this is a gold file of BenchIE."
            )
    return gold


def read_re_oie(path: Path) -> list[Extraction]:
    """Read Re-OIE2016 (Zhan and Zhao, 2020), without the contexts that CaRB's scorer drops."""
    sentences: Any = srsly.read_json(path)
    return [
        Extraction(
            sentence, _spelled(row["pred"]), tuple(filter(None, map(row.get, _RE_OIE_ROLES)))
        )
        for sentence, rows in sentences.items()
        for row in rows
    ]


def _spelled(predicate: str) -> str:
    """`<be>` is a copula that the sentence lacks. Alone it becomes "is", as CaRB writes it."""
    return "is" if predicate.strip() == "<be>" else predicate.replace("<be> ", "")
