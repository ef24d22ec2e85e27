"""Chinese sentences for a teacher to label."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import srsly

from ..held_out import sentence_key
from . import texts
from .coer import read_coer


def read_unlabelled(downloads: Path, labelled: Iterable[str]) -> Iterator[str]:
    """Each distinct sentence that is not among `labelled`. Some may still be held out."""
    seen = {"", *map(sentence_key, labelled)}
    for text in _sentences(downloads):
        if (key := sentence_key(text)) not in seen:
            seen.add(key)
            yield text.strip().lstrip("\ufeff")


def _sentences(downloads: Path) -> Iterator[str]:
    from openpyxl import load_workbook

    yield from texts.read_texts(downloads, *texts.FIRST_FACTS, texts.SAOKE_DEV)
    yield from texts.read_texts(
        downloads, texts.COER_MULTI_TRAIN, texts.COER_MULTI_DEV, *texts.COER_INDEXED
    )
    yield from (context.text for context in read_coer(downloads / texts.COER_XML, Counter()))
    header, *rows = load_workbook(downloads / "zh-spo-titles/spo.xlsx").active.values
    yield from (row[header.index("text")] for row in rows)
    yield from (row["sentence"] for row in srsly.read_json(downloads / "aprcoie/data_att.json"))
