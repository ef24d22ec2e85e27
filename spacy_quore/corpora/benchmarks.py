"""Readers for the gold files of CaRB, BenchIE, and Beckerman and Christakis's implicit set.

Each takes the path of an uncompressed UTF-8 file.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from ..scoring.benchie import Fact, Wording
from ..scoring.extraction import Extraction

_CLUSTER = re.compile(r"\d+--> ?Cluster \d+:")  # One header lacks the space.
# One Chinese header is garbled to "2 0 6 :". The published 994 facts do not count its cluster.
_GARBLED_CLUSTER = re.compile(r"[\d ]+:")


def read_rows(path: Path, *, columns: int = 1) -> Iterator[list[str]]:
    """Yield the stripped, tab-separated fields of each line that is not blank.

    columns: The fewest fields that a line may have. Empty ones at its end are dropped first.
    """
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, start=1):
            if line.isspace():
                continue
            fields = [field.strip() for field in line.rstrip().split("\t")]
            if len(fields) < columns:
                raise ValueError(
                    f"Line {number} of {path} has {len(fields)} tab-separated fields, not "
                    f"{columns} or more. Check that this is the right reader for the file."
                )
            yield fields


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
    """Read `implied.oie`. The few lines with a misplaced tab are taken as they stand."""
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
