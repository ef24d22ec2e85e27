"""How relations live on a Doc.

Spans cannot be serialized, so each relation is a record of plain data. It is kept as a token
attribute at the relation's first character, with offsets relative to that character: spaCy moves
such keys when it joins or slices Docs, but never looks inside their values.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import starmap
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from .characters import span_at
from .relation import Relation

FORMAT = 1
DEFAULT_EXTENSION = "relations"

Record = dict[str, Any]
_PLAIN_FIELDS = ("phrase", "score", "negated", "uncertain", "component")


def register_extension(extension: str = DEFAULT_EXTENSION) -> None:
    """Make `doc._.relations` and `span._.relations` available. Adding a pipe does this too."""
    for holder in (Doc, Span):
        if holder.has_extension(extension):
            getter = holder.get_extension(extension)[2]
            if getattr(getter, "func", None) is not read:
                raise ValueError(
                    f"Another package already uses {holder.__name__}._.{extension}. Choose a free "
                    'name: nlp.add_pipe(..., config={"extension": "open_relations"}).'
                )
    getter = partial(read, extension=extension)
    Doc.set_extension(
        extension, getter=getter, setter=partial(write, extension=extension), force=True
    )
    Span.set_extension(extension, getter=getter, setter=_refuse, force=True)
    Token.set_extension(
        _data_name(extension),
        getter=partial(_token_records, extension=extension),
        setter=partial(_adopt, extension=extension),
        force=True,
    )
    # `to_json` looks the name up on Doc when no token has it.
    Doc.set_extension(_data_name(extension), default=None, force=True)


def read(text: Doc | Span, extension: str = DEFAULT_EXTENSION) -> tuple[Relation, ...]:
    """The relations that lie wholly in a Doc or Span, in text order."""
    span = text[:]
    if isinstance(text, Doc):
        anchors: Iterable[int] = _anchors(text, extension)
    else:
        anchors = range(span.start_char, span.end_char)
    stored = [(a, r) for a in anchors for r in span.doc.user_data.get(_key(extension, a)) or ()]
    restore = _Restorer(span).restore
    relations = [found for anchor, record in stored if (found := restore(record, anchor))]
    return tuple(sorted(relations, key=_text_order))


def read_all(doc: Doc, nlp: Language) -> list[Relation]:
    """The relations under every name that a pipeline's components write to."""
    names = dict.fromkeys(getattr(pipe, "extension", None) for _, pipe in nlp.pipeline)
    return [relation for name in names if isinstance(name, str) for relation in read(doc, name)]


def write(doc: Doc, relations: Iterable[Relation], extension: str = DEFAULT_EXTENSION) -> None:
    """Replace all the relations of a Doc."""
    relations = list(relations)
    for relation in relations:
        if not isinstance(relation, Relation) or any(p.doc is not doc for p in relation.parts):
            raise ValueError(f"Expected Relations whose spans are in this Doc, got {relation!r}.")
    for anchor in list(_anchors(doc, extension)):
        del doc.user_data[_key(extension, anchor)]
    _add(doc, relations, extension)


def replace(doc: Doc, relations: Iterable[Relation], component: str, extension: str) -> None:
    """Replace the relations that one component made, and keep the others."""
    end = doc[:].end_char
    for anchor in list(_anchors(doc, extension)):
        records = doc.user_data.pop(_key(extension, anchor)) or ()
        kept = [record for record in records if record["component"] != component]
        # `Span.as_doc` leaves keys outside the text, which would overwrite others in a join.
        if kept and 0 <= anchor < end:
            doc.user_data[_key(extension, anchor)] = kept
    _add(doc, relations, extension)


def read_gold(doc: Doc, extension: str = DEFAULT_EXTENSION) -> tuple[Relation, ...] | None:
    """A reference Doc's relations, or None if they were never set.

    Corpora under the default name also serve a pipe that writes to another.
    """
    for name in (extension, DEFAULT_EXTENSION):
        if any(True for _ in _anchors(doc, name)):
            return read(doc, name)
    return None


def _add(doc: Doc, relations: Iterable[Relation], extension: str) -> None:
    if len(doc):
        doc.user_data.setdefault(_key(extension, 0), [])  # Tells "has none" from "not annotated".
    for relation in relations:
        anchor = min(part.start_char for part in relation.parts)
        key = _key(extension, anchor)
        doc.user_data[key] = [*(doc.user_data.get(key) or ()), _record(relation, anchor)]


def _refuse(span: Span, relations: Any) -> None:
    raise ValueError("A Span only shows its Doc's relations. Assign them to the Doc.")


def _token_records(token: Token, extension: str) -> list[Record] | None:
    return token.doc.user_data.get(_key(extension, token.idx))


def _adopt(token: Token, records: list[Record], extension: str) -> None:
    """`Doc.from_json` hands records to a whole token, even if they belong inside a merged one."""
    user_data = token.doc.user_data
    user_data.setdefault(_key(extension, token.idx), [])
    restore = _Restorer(token.doc[:]).restore
    for record in records:
        anchors = range(token.idx, token.idx + len(token))
        anchor = next((a for a in anchors if restore(record, a)), token.idx)
        user_data.setdefault(_key(extension, anchor), []).append(record)


def _data_name(extension: str) -> str:
    return f"{extension}_data"


def _key(extension: str, anchor: int) -> Any:
    """spaCy's key for an attribute of the token that starts at a character."""
    return ("._.", _data_name(extension), anchor, None)


def _anchors(doc: Doc, extension: str) -> Iterator[int]:
    prefix = ("._.", _data_name(extension))
    for key in doc.user_data:
        if isinstance(key, tuple) and key[:2] == prefix and key[2] is not None:
            yield key[2]


def _text_order(relation: Relation) -> list[int]:
    subject, *others = relation.arguments
    return [span.start_char for span in (subject, *relation.slots[0], *others)]


def _record(relation: Relation, anchor: int) -> Record:
    def place(span: Span) -> list[int | str]:
        return [span.start_char - anchor, span.text]

    return {
        "format": FORMAT,
        "arguments": [place(span) for span in relation.arguments],
        "slots": [[place(span) for span in slot] for slot in relation.slots],
        "source": None if relation.source is None else place(relation.source),
        "sentence": [relation.sentence.start_char - anchor, relation.sentence.end_char - anchor],
        "phrase": relation.phrase,
        "score": float(relation.score),
        "negated": bool(relation.negated),
        "uncertain": bool(relation.uncertain),
        "component": relation.component,
    }


class _Restorer:
    """Turns records into Relations within a Span. Tuples share parts, so each is found once."""

    def __init__(self, within: Span) -> None:
        self.doc, self.start, self.end = within.doc, within.start_char, within.end_char
        self.doc_end = self.doc[:].end_char
        self.found: dict[tuple[int, str | int], Span] = {}

    def restore(self, record: Record, anchor: int) -> Relation | None:
        """None if a part lies outside the Span, or the text there is no longer the same."""
        if record["format"] > FORMAT:
            raise ValueError(
                f"These relations are stored in format {record['format']}, and this release reads "
                f"formats up to {FORMAT}. Upgrade spacy-quore."
            )
        find = partial(self._part, anchor)
        try:
            arguments = tuple(starmap(find, record["arguments"]))
            slots = tuple(tuple(starmap(find, slot)) for slot in record["slots"])
            source = find(*record["source"]) if record["source"] else None
        except LookupError:
            return None
        return Relation(
            arguments=arguments,
            slots=slots,
            source=source,
            sentence=self._sentence(anchor, *record["sentence"]),
            **{name: record[name] for name in _PLAIN_FIELDS},
        )

    def _part(self, anchor: int, offset: int, text: str) -> Span:
        start = anchor + offset
        if (start, text) not in self.found:
            inside = self.start <= start and start + len(text) <= self.end
            span = span_at(self.doc, start, start + len(text)) if inside else None
            if span is None or not span.text.startswith(text, start - span.start_char):
                raise LookupError
            self.found[start, text] = span
        return self.found[start, text]

    def _sentence(self, anchor: int, first: int, last: int) -> Span:
        edges = max(anchor + first, 0), min(anchor + last, self.doc_end)
        if edges not in self.found:
            self.found[edges] = cast(Span, self.doc.char_span(*edges, alignment_mode="expand"))
        return self.found[edges]
