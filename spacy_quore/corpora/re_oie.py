"""The gold tuples of Re-OIE2016 (Zhan and Zhao, 2020)."""

from pathlib import Path
from typing import Any

import srsly

from ..scoring.extraction import Extraction

_ARGUMENTS = ("arg0", "arg1", "arg2", "arg3", "temp", "loc")


def read_re_oie(path: Path) -> list[Extraction]:
    """Without the contexts, which CaRB's scorer drops too."""
    sentences: Any = srsly.read_json(path)
    return [
        Extraction(sentence, _relation(row["pred"]), tuple(filter(None, map(row.get, _ARGUMENTS))))
        for sentence, rows in sentences.items()
        for row in rows
    ]


def _relation(predicate: str) -> str:
    """`<be>` is a copula that the sentence lacks. Alone it becomes "is", as CaRB writes it."""
    return "is" if predicate.strip() == "<be>" else predicate.replace("<be> ", "")
