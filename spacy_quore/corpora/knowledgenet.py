"""KnowledgeNet (Mesquita et al., 2019): sentences checked by hand, for one property at a time."""

from pathlib import Path
from typing import NamedTuple

import srsly

from ..nn.tuples import Range


class Check(NamedTuple):
    text: str
    property: str
    arguments: tuple[Range, Range] | None  # In characters. None: the text has no such fact.


def read_knowledgenet(downloads: Path) -> list[Check]:
    """Nothing if this optional asset is not there."""
    path = downloads / "knowledgenet/facts.jsonl"
    return [
        Check(
            row["text"],
            row["property"],
            (tuple(row["subject"]), tuple(row["object"])) if row["subject"] else None,
        )
        for row in (srsly.read_jsonl(path) if path.exists() else ())
    ]
