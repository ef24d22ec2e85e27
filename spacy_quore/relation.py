"""What a relation is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Span

Triple = tuple[str, str, str]


@dataclass(frozen=True, repr=False, kw_only=True)
class Relation:
    """A tuple that reads as a short sentence: each argument, then the spans of its slot.

    An explicit relation has `slots`; an implicit one has a `phrase` instead.
    """

    arguments: tuple[Span, ...]
    sentence: Span
    slots: tuple[tuple[Span, ...], ...] = ()
    phrase: str | None = None
    score: float = 1.0
    negated: bool = False
    uncertain: bool = False
    source: Span | None = None
    component: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        spare = len(self.arguments) - len(self.slots)
        object.__setattr__(self, "arguments", tuple(self.arguments))
        object.__setattr__(self, "slots", (*map(tuple, self.slots), *[()] * spare))
        if len(self.arguments) < 2 or spare < 0:
            raise ValueError(
                "A relation needs two or more arguments and at most one slot for each; "
                f"got {len(self.arguments)} arguments and {len(self.slots)} slots."
            )
        if bool(self.spans) == bool(self.phrase):
            raise ValueError("A relation needs either spans in its slots or a phrase, not both.")
        if self.phrase and len(self.arguments) > 2:
            raise ValueError("A relation with a phrase has exactly two arguments.")
        if not all(len(part) for part in self.parts):
            raise ValueError("A relation cannot hold an empty span.")

    @property
    def implicit(self) -> bool:
        return bool(self.phrase)

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(span for slot in self.slots for span in slot)

    @property
    def parts(self) -> tuple[Span, ...]:
        """The arguments, the relation's spans and the source."""
        return (*self.arguments, *self.spans, *([] if self.source is None else [self.source]))

    @property
    def label(self) -> str:
        return self.phrase or " … ".join(_read(slot) for slot in self.slots if slot)

    @property
    def triples(self) -> tuple[Triple, ...]:
        """One (subject, relation, object) for each argument after the subject, the core first."""
        return tuple(
            (_read([subject]), self.phrase or _read(spans), _read([other]))
            for subject, spans, other in self.triple_spans
        )

    @property
    def triple_spans(self) -> Iterator[tuple[Span, tuple[Span, ...], Span]]:
        """The triples, each with the spans that its relation is read from."""
        subject, core, *later = self.arguments
        first, *introductions, last = self.slots
        yield subject, (*first, *last), core
        for slot, argument in zip(introductions, later, strict=True):
            yield subject, (*first, core, *slot, *last), argument

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. Offsets count from the start of the Doc, and ends are exclusive."""
        return {
            "arguments": [_describe(span) for span in self.arguments],
            "slots": [[_describe(span) for span in slot] for slot in self.slots],
            "label": self.label,
            "triples": [list(triple) for triple in self.triples],
            "sentence": _describe(self.sentence),
            "score": float(self.score),
            "implicit": self.implicit,
            "negated": self.negated,
            "uncertain": self.uncertain,
            "source": None if self.source is None else _describe(self.source),
        }

    @property
    def qualifiers(self) -> tuple[str, ...]:
        """In words, whatever sets this apart from a plain, stated fact."""
        flags = [name for name in ("implicit", "negated", "uncertain") if getattr(self, name)]
        return (*flags, *([] if self.source is None else [f"source: {_read([self.source])}"]))

    def __repr__(self) -> str:
        fields = []
        for argument, slot in zip(self.arguments, self.slots, strict=True):
            fields += [_read([argument]), _read(slot)]
        fields[1] = self.phrase or fields[1]
        notes = ", ".join([f"{self.score:.2f}", *self.qualifiers])
        return f"({'; '.join(filter(None, fields))}) [{notes}]"


def _read(spans: Iterable[Span]) -> str:
    """Close gaps and line breaks with single spaces."""
    return " ".join(" ".join(span.text for span in spans).split())


def _describe(span: Span) -> dict[str, Any]:
    return {
        "text": span.text,
        "start_char": span.start_char,
        "end_char": span.end_char,
        "start_token": span.start,
        "end_token": span.end,
    }
