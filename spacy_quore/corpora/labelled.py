"""The project's JSON lines of labelled sentences, as Docs with relations."""

from collections.abc import Callable, Iterator, Mapping
from hashlib import sha1
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

from .. import storage
from ..relation import Relation
from .chinese.texts import COER_MULTI_TRAIN, FIRST_FACTS, read_texts
from .treebank import unescape, unescaped_offset

Row = dict[str, Any]


def read_assets(assets: Path, lang: str = "en") -> Iterator[Row]:
    """The rows of all the files of a language."""
    sources = (read_chinese_sources if lang == "zh" else read_sources)(assets / "downloads")
    for path in sorted(assets.glob(f"model-labelled/*.{lang}.jsonl")):
        yield from read_labelled(path, sources)


def read_labelled(path: Path, sources: Mapping[str, str]) -> Iterator[Row]:
    """Rows that all have `text`: a stand-off row takes it from `sources`."""
    for row in srsly.read_jsonl(path):
        if "text" not in row:
            name, _, characters = row["source"].partition("#")
            text = sources.get(name, "")
            if characters:
                text = text[slice(*map(int, characters.split("-")))]
            if not sha1(text.encode(), usedforsecurity=False).hexdigest().startswith(row["sha1"]):
                raise ValueError(
                    f"{path} labels {row['source']}, which is missing or has changed. "
                    "Fetch the assets again."
                )
            row["text"] = text
        yield row


def read_sources(downloads: Path) -> dict[str, str]:
    """The English sentences and paragraphs that stand-off rows can name."""
    sources = {}
    for path in sorted(downloads.glob("wikisplit/*.tsv")):
        with path.open(encoding="utf-8") as lines:
            for number, line in enumerate(lines, start=1):
                sources[f"wikisplit/{path.name}:{number}"] = line.partition("\t")[0]
    for path in downloads.glob("qasrl-bank/orig-dev.jsonl"):
        for row in srsly.read_jsonl(path):
            sources[f"qasrl-bank/{path.name}:{row['sentenceId']}"] = " ".join(row["sentenceTokens"])
    for path in sorted(downloads.glob("ud-gum-open/dep/*.conllu")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            comments = dict(line.partition(" = ")[::2] for line in block.split("\n"))
            if "# sent_id" in comments:
                sources[f"ud-gum-open:{comments['# sent_id']}"] = comments["# text"]
    for path in sorted(downloads.glob("squad/*.json")):
        articles: Any = srsly.read_json(path)
        paragraphs = (p["context"] for article in articles["data"] for p in article["paragraphs"])
        sources |= {f"squad/{path.name}:{n}": text for n, text in enumerate(paragraphs, start=1)}
    return sources


def read_chinese_sources(downloads: Path) -> dict[str, str]:
    """The Chinese sentences that stand-off rows can name."""
    return {
        f"{name}:{number}": text
        for name in (*FIRST_FACTS, COER_MULTI_TRAIN)
        if (downloads / name).exists()
        for number, text in enumerate(read_texts(downloads, name), start=1)
    }


def to_doc(row: Row, nlp: Language) -> Doc:
    """A span that ends inside a token grows to that token."""
    text = row["text"]
    doc = nlp.make_doc(unescape(text))

    def span(offsets: list[int]) -> Span:
        start, end = offsets
        edges = (unescaped_offset(text, start), unescaped_offset(text, end))
        found = doc.char_span(*edges, alignment_mode="expand")
        if not found or not 0 <= start < end <= len(text):
            raise ValueError(f"The offsets {offsets} hold no word of {text!r}.")
        return found

    storage.write(doc, [to_relation(fields, span, doc[:]) for fields in row["relations"]])
    return doc


def to_relation(fields: Row, span: Callable[[list[int]], Span], sentence: Span) -> Relation:
    """span: finds the words at a pair of offsets."""
    return Relation(
        arguments=tuple(map(span, fields["arguments"])),
        slots=tuple(tuple(map(span, slot)) for slot in fields.get("slots") or ()),
        phrase=fields.get("implicit"),
        negated=bool(fields.get("neg")),
        uncertain=bool(fields.get("maybe")),
        source=span(fields["by"]) if fields.get("by") else None,
        sentence=sentence,
    )
