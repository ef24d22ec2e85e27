"""Relations as a graph: a node for each thing that is named, and an edge for each triple."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

from spacy.tokens import Span

from ..relation import Relation
from .mentions import merge_key
from .results import Result

_LONGEST_TYPE = 120
# XML forbids most of these, and CSV readers stumble on the rest.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Node:
    """`name` is the first mention as written. A node that is a `pointer` has only that mention."""

    id: str
    name: str
    pointer: bool

    @property
    def type(self) -> str:
        return "Mention" if self.pointer else "Entity"


@dataclass(frozen=True, kw_only=True)
class Edge:
    """One triple. The edges of a tuple share `tuple_id`, and `position` 1 is its core.

    Offsets count characters from the start of the document.
    """

    id: str
    subject: str
    relation: str
    object: str
    asserted: bool
    negated: bool
    uncertain: bool
    attributed_to: str | None
    implicit: bool
    score: float
    document: str
    sentence: str
    type: str
    subject_id: str
    object_id: str
    tuple_id: str
    tuple_label: str
    position: int
    sentence_start_char: int
    sentence_end_char: int
    subject_start_char: int
    subject_end_char: int
    object_start_char: int
    object_end_char: int
    attributed_start_char: int | None
    attributed_end_char: int | None
    relation_offsets: str

    @property
    def label(self) -> str:
        """For display: the relation's words, marked if they state no plain fact."""
        marks = _marks(self.negated, self.uncertain, self.attributed_to is not None)
        return f"{self.relation} [{', '.join(marks)}]" if marks else self.relation

    @property
    def properties(self) -> dict[str, Any]:
        """The fields that have a value, without the two ends."""
        return {name: value for name in PROPERTIES if (value := getattr(self, name)) is not None}


COLUMNS = {field.name: field.type for field in fields(Edge)}
PROPERTIES = [name for name in COLUMNS if name not in ("subject_id", "object_id")]


class Graph:
    """Edges pass through, so that writers can stream. Only the nodes are kept."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}

    def read(self, results: Iterable[Result]) -> Iterator[Edge]:
        """The edges, in order. An edge's ends are in `nodes` by the time that it is given."""
        for result in results:
            # Names of documents can repeat, so the text is part of every id that is made up.
            piece = _digest(result.document, result.start_char, result.doc.text)
            for number, relation in enumerate(result.relations):
                yield from self._edges(result, relation, piece, f"t{_digest(piece, number)}")

    def _edges(
        self, result: Result, relation: Relation, piece: str, tuple_id: str
    ) -> Iterator[Edge]:
        def offsets(part: str, span: Span | None) -> dict[str, Any]:
            ends = (None, None) if span is None else place(span)
            return dict(zip((f"{part}_start_char", f"{part}_end_char"), ends, strict=True))

        def place(span: Span) -> tuple[int, int]:
            return result.start_char + span.start_char, result.start_char + span.end_char

        sentence, source = _writable(relation.sentence.text), relation.source
        marks = _marks(relation.negated, relation.uncertain, source is not None)
        first, *others = relation.arguments
        for position, (triple, other) in enumerate(zip(relation.triples, others, strict=True), 1):
            subject, words, object_ = map(_writable, triple)
            yield Edge(
                id=f"{tuple_id}-{position}",
                subject=subject,
                relation=words,
                object=object_,
                asserted=not marks,
                negated=bool(relation.negated),
                uncertain=bool(relation.uncertain),
                attributed_to=None if source is None else _writable(source.text),
                implicit=relation.implicit,
                score=float(relation.score),
                document=_writable(result.document),
                sentence=sentence,
                # A plain type never holds two underscores in a row, so the two kinds cannot meet.
                type="__".join([_plain_type(words), *map(str.upper, marks)]),
                subject_id=self._add_node(subject, sentence, first, piece),
                object_id=self._add_node(object_, sentence, other, piece),
                tuple_id=tuple_id,
                tuple_label=_writable(relation.label),
                position=position,
                relation_offsets=json.dumps([place(span) for span in relation.spans]),
                **offsets("sentence", relation.sentence),
                **offsets("subject", first),
                **offsets("object", other),
                **offsets("attributed", source),
            )

    def _add_node(self, mention: str, sentence: str, span: Span, piece: str) -> str:
        key = merge_key(mention, sentence)
        name = mention.strip() or "\ufffd"
        node_id = key or f"{name} #{_digest(piece, span.start_char, span.end_char)}"
        self.nodes.setdefault(node_id, Node(node_id, name, pointer=key is None))
        return node_id


def _marks(negated: bool, uncertain: bool, attributed: bool) -> list[str]:
    flags = {"negated": negated, "uncertain": uncertain, "attributed": attributed}
    return [name for name, flag in flags.items() if flag]


def _plain_type(words: str) -> str:
    """Capitals and single underscores, as Cypher writes types. A lone symbol goes by its name."""
    text = unicodedata.normalize("NFKC", re.sub("['’]", "", words)).upper()
    text = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).strip()
    text = text or " ".join(unicodedata.name(c, "") for c in words.replace(" ", ""))
    return "_".join(text[:_LONGEST_TYPE].replace("-", " ").split()) or "RELATED_TO"


def _writable(text: str) -> str:
    """One character for one, so that offsets still hold."""
    return _UNWRITABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def _digest(*parts: str | int) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()
