"""From offsets to relations that the pipes can learn."""

import re
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc, Span

from ... import storage
from ...characters import span_at, split
from ...gold import PARTIAL, align
from ...nn.phrase_writer import MAX_PHRASE_WORDS
from ...nn.tuples import MAX_ARGUMENTS
from ...relation import Relation
from ...sentences import sentences
from ...windows import MAX_WORDS
from ..labelled import Row, to_relation
from .labels import Labelled

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def aligned(labelled: Labelled, nlp: Language) -> Doc:
    """Relations that cannot be used go to `labelled.lost`, and make the Doc partial."""
    if not isinstance(labelled.text, str) or not labelled.text.strip():
        raise ValueError("has no text")
    if len(labelled.text) > nlp.max_length:
        raise ValueError(f"has more than {nlp.max_length:,} characters. Split it")
    doc = nlp.make_doc(_LONE_SURROGATE.sub("\ufffd", labelled.text))
    text, sentence_at = doc.text, [span for span in sentences(doc[:]) for _ in span]
    relations = []
    for name, fields in labelled.relations:
        with labelled.attempt(name):
            relations.append(_relation(fields, doc, text, sentence_at))
    storage.write(doc, dict.fromkeys(relations))
    if labelled.partial or labelled.lost:
        doc.user_data[PARTIAL] = True
    return doc


def _relation(fields: Row, doc: Doc, text: str, sentence_at: list[Span]) -> Relation:
    def span(offsets: list[int]) -> Span:
        if len(offsets) != 2 or not 0 <= offsets[0] < offsets[1] <= len(text):
            raise ValueError(f"has the offsets {offsets}, which are not in the text")
        words = text[offsets[0] : offsets[1]]
        start = offsets[1] - len(words.lstrip())
        if not words.strip() or not (found := span_at(doc, start, start + len(words.strip()))):
            raise ValueError(f"has only white space at {offsets}")
        return found

    if not isinstance(fields.get("implicit") or "", str):
        raise ValueError('needs the relation\'s words in "implicit"')
    relation = to_relation(fields, span, doc[:])
    start, end = min(p.start for p in relation.parts), max(p.end for p in relation.parts)
    first, last = sentence_at[start], sentence_at[end - 1]
    if len(relation.arguments) > MAX_ARGUMENTS:
        raise ValueError(f"has more than {MAX_ARGUMENTS} arguments")
    if relation.phrase:
        head, child = (argument.text[:60] for argument in relation.arguments)
        if relation.arguments[0] == relation.arguments[1]:
            raise ValueError(f"joins {head!r} to itself")
        if first != last or end - start > MAX_WORDS:
            raise ValueError(
                f"joins {head!r} and {child!r}, which are not within one sentence and "
                f"{MAX_WORDS} words"
            )
        if len(split(relation.phrase)[0]) > MAX_PHRASE_WORDS:
            raise ValueError(f"has a label of more than {MAX_PHRASE_WORDS} words")
    elif align(relation, doc) is None:
        raise ValueError("has parts that share a token")
    return replace(relation, sentence=doc[first.start : last.end])
