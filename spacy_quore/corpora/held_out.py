"""The one filter that keeps every test sentence out of all training data."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
import srsly
from spacy.tokens import Doc

from ..characters import is_chinese
from ..sentences import sentences
from .benchmarks import read_sentences
from .chinese.texts import COER_TEST, SAOKE_TEST, read_texts
from .files import read_rows
from .knowledgenet import read_knowledgenet
from .labelled import read_assets
from .treebank import unescape

# In each of these, a line starts with a sentence. CaRB dev is for tuning, so it is kept out too.
_TABLES = (
    "carb/dev.txt",
    "carb/test.txt",
    "benchie/sample300_en.txt",
    "benchie/sample300_zh.txt",
    "implicit-gold/implied.oie",
    "lsoie/science_eval.oie",
)


class HeldOut:
    """Sentences are the same if their letters and digits are, whatever the case or width."""

    def __init__(self, texts: Iterable[str]) -> None:
        english, chinese = spacy.blank("en"), spacy.blank("zh")
        docs = [(chinese if is_chinese(text) else english).make_doc(text) for text in set(texts)]
        # A stray "No." or "1." inside a passage is no test sentence.
        inner = [part.text for doc in docs for part in sentences(doc[:]) if len(part) > 3]
        self._keys = {sentence_key(text) for text in (*(doc.text for doc in docs), *inner)} - {""}

    def __contains__(self, text: str) -> bool:
        return sentence_key(text) in self._keys

    def admits(self, doc: Doc) -> bool:
        return not any(part.text in self for part in (doc[:], *sentences(doc[:])))


def read_held_out(assets: Path) -> HeldOut:
    """The test sentences of both languages."""
    rows = [*read_assets(assets), *read_assets(assets, "zh")]
    return HeldOut(
        [
            *benchmark_sentences(assets / "downloads"),
            *read_sentences(assets / "regression_inputs.txt"),
            *(row["text"] for row in rows if row["split"] != "train"),
        ]
    )


def benchmark_sentences(downloads: Path) -> Iterator[str]:
    for name in _TABLES:
        yield from (row[0] for row in read_rows(downloads / name))
    yield from srsly.read_json(downloads / "re-oie2016/Re-OIE2016.json")
    passages = srsly.read_json(downloads / "quore-lsoie-wiki/LS_WIKI_TEST_QM.json")
    yield from (entry["passage"] for entry in passages.values())
    yield from (check.text for check in read_knowledgenet(downloads))
    yield from read_texts(downloads, SAOKE_TEST, *COER_TEST)


def sentence_key(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", unescape(text)).lower())
