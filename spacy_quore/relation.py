"""What a relation is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from spacy.tokens import Span

from .characters import is_chinese, unspaced
from .triples import wordings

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
        gap = "…" if self._chinese else " … "
        return self.phrase or gap.join(self.wording(slot) for slot in self.slots if slot)

    @property
    def triples(self) -> tuple[Triple, ...]:
        """One (subject, relation, object) for each argument after the subject, the core first."""
        subject, *others = (self.wording([argument]) for argument in self.arguments)
        gap = "…" if self._chinese else " "
        return tuple(
            (subject, self.phrase or gap.join(map(self.wording, filter(None, sides))), other)
            for sides, other in zip(self._wordings, others, strict=True)
        )

    @property
    def triple_spans(self) -> Iterator[tuple[Span, tuple[Span, ...], Span]]:
        """The triples, each with the spans that its relation is read from."""
        for (before, after), other in zip(self._wordings, self.arguments[1:], strict=True):
            yield self.arguments[0], (*before, *after), other

    def moved(self, move: Callable[[Span], Span]) -> "Relation":
        """The same relation on other Spans."""
        return replace(
            self,
            arguments=tuple(map(move, self.arguments)),
            slots=tuple(tuple(map(move, slot)) for slot in self.slots),
            sentence=move(self.sentence),
            source=None if self.source is None else move(self.source),
        )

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
        return (
            *flags,
            *([] if self.source is None else [f"source: {self.wording([self.source])}"]),
        )

    def __repr__(self) -> str:
        fields = []
        for argument, slot in zip(self.arguments, self.slots, strict=True):
            fields += [self.wording([argument]), self.wording(slot)]
        fields[1] = self.phrase or fields[1]
        notes = ", ".join([f"{self.score:.2f}", *self.qualifiers])
        return f"({'; '.join(filter(None, fields))}) [{notes}]"

    @cached_property
    def _chinese(self) -> bool:
        return is_chinese(self.phrase or "".join(span.text for span in self.spans))

    @property
    def _wordings(self) -> Iterator[tuple[list[Span], list[Span]]]:
        return wordings(self.arguments, self.slots, chinese=self._chinese)

    def wording(self, spans: Iterable[Span]) -> str:
        """Parts as one phrase. Gaps and line breaks become a space, except beside Chinese."""
        text = " ".join(" ".join(span.text for span in spans).split())
        return unspaced(text) if self._chinese else text


def _describe(span: Span) -> dict[str, Any]:
    return {
        "text": span.text,
        "start_char": span.start_char,
        "end_char": span.end_char,
        "start_token": span.start,
        "end_token": span.end,
    }
