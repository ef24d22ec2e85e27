"""Sentences for a teacher to label."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
import srsly

from ..sentences import sentences
from .chinese import texts
from .chinese.coer import read_coer
from .held_out import sentence_key
from .labelled import read_sources
from .treebank import unescape


def read_unlabelled(downloads: Path, labelled: Iterable[str], lang: str) -> Iterator[str]:
    """Each distinct sentence that is not among `labelled`. Some may still be held out."""
    seen = {"", *map(sentence_key, labelled)}
    for text in (_chinese if lang == "zh" else _english)(downloads):
        if (key := sentence_key(text)) not in seen:
            seen.add(key)
            yield text.strip().lstrip("\ufeff")


def _english(downloads: Path) -> Iterator[str]:
    nlp = spacy.blank("en")
    for name, text in read_sources(downloads).items():
        is_paragraph = name.startswith("squad/")
        yield from map(str, sentences(nlp(text)[:])) if is_paragraph else [unescape(text)]
    relations: Any = srsly.read_json(downloads / "fewrel/val_wiki.json")
    pages: Any = srsly.read_json(downloads / "re-docred/dev_revised.json")
    samples = sorted(downloads.glob("fewrel/wiki80_*.txt"))
    for words in (
        *(row["tokens"] for rows in relations.values() for row in rows),
        *(row["token"] for path in samples for row in srsly.read_jsonl(path)),
        *(words for page in pages for words in page["sents"]),
    ):
        yield unescape(" ".join(words))
    with (downloads / "lsoie-gpt/examples-lsoie-g-1.0.tsv").open(encoding="utf-8") as lines:
        _, *rows = csv.reader(lines, delimiter="\t")
    yield from (unescape(row[0]) for row in rows)


def _chinese(downloads: Path) -> Iterator[str]:
    from openpyxl import load_workbook

    yield from texts.read_texts(downloads, *texts.FIRST_FACTS, texts.SAOKE_DEV)
    yield from texts.read_texts(
        downloads, texts.COER_MULTI_TRAIN, texts.COER_MULTI_DEV, *texts.COER_INDEXED
    )
    yield from (context.text for context in read_coer(downloads / texts.COER_XML, Counter()))
    header, *rows = load_workbook(downloads / "zh-spo-titles/spo.xlsx").active.values
    yield from (row[header.index("text")] for row in rows)
    yield from (row["sentence"] for row in srsly.read_json(downloads / "aprcoie/data_att.json"))
