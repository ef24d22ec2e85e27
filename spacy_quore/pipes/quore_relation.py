"""The `quore_relation` component: relations that words of the text state."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..gold import PARTIAL, Gold, trimmed
from ..nn.tuples import MAX_ARGUMENTS, Lesson, Range, WordTuple, overlap
from ..relation import Relation
from ..windows import MAX_QUERY_TOKENS, Window, covering_window
from . import bundles
from .base import RelationPipe
from .practice import practice_queries

MAX_PAIRS = 1024  # Of given arguments, in one window.


class QuoreRelation(RelationPipe):
    factory = "quore_relation"
    implicit = False

    def __init__(
        self, nlp: Language, model: Model, name: str, *, arguments: str, **options: Any
    ) -> None:
        super().__init__(nlp, model, name, **options)
        self.arguments = arguments

    def query(self, doc: Doc, queries: Iterable[Sequence[Span]]) -> list[Relation | None]:
        """For each tuple of arguments, subject first, their relation or None. Sets nothing."""
        asked = [_checked(doc, arguments) for arguments in queries]
        parts: dict[Range, Window] = {}
        members = defaultdict(list)
        for index, arguments in enumerate(asked):
            window = covering_window(arguments)
            key = (window.sentence.start, window.sentence.end)
            parts.setdefault(key, window)
            members[key].append(index)
        items = [[tuple(map(parts[key].locate, asked[i])) for i in members[key]] for key in parts]
        answers: list[Relation | None] = [None] * len(asked)
        results = self._answer(list(parts.values()), items, alone=not self._listens)
        for key, relations in zip(parts, results, strict=True):
            for index, relation in zip(members[key], relations, strict=True):
                answers[index] = relation
        return answers

    @property
    def _listens(self) -> bool:
        return any(hasattr(node, "upstream_name") for node in self.model.walk())

    def _find(self, parts: list[Window]) -> Iterator[Relation]:
        if self.arguments == "auto":
            yield from super()._find(parts)
            return
        given = {doc: self._given(doc) for doc in {window.sentence.doc for window in parts}}
        pairs = [_pairs(window, given[window.sentence.doc]) for window in parts]
        for relations in self._answer(parts, pairs):
            yield from filter(None, relations)

    def _given(self, doc: Doc) -> dict[int, set[int]]:
        """The ends of the given arguments, by their starts."""
        if self.arguments != "ents" and self.arguments not in doc.spans:
            raise ValueError(
                f"{self.name} takes its arguments from doc.spans[{self.arguments!r}], but the Doc "
                f'has only {sorted(doc.spans)}. Set that group first, or use "auto" or "ents".'
            )
        if self.arguments == "ents" and not doc.has_annotation("ENT_IOB"):
            raise ValueError(
                f"{self.name} takes its arguments from doc.ents, but nothing has set them. "
                'Put it after "ner", or use arguments="auto".'
            )
        ends = defaultdict(set)
        for span in doc.ents if self.arguments == "ents" else doc.spans[self.arguments]:
            if span := trimmed(span):
                ends[span.start].add(span.end)
        return ends

    def _answer(
        self, parts: list[Window], items: list[list[tuple[Range, ...]]], *, alone: bool = False
    ) -> Iterator[list[Relation | None]]:
        results = self._run("answer", [w.excerpt() for w in parts] if alone else parts, items)
        calibration = self.calibration("answer")
        for window, answers in zip(parts, results, strict=True):
            relations = [found and self._relation(window, found, calibration) for found in answers]
            yield [r if r and r.score >= self.threshold else None for r in relations]

    def _lessons(self, example: Example, gold: Gold) -> Iterator[tuple[Window, Lesson]]:
        labelled = not example.reference.user_data.get(PARTIAL)
        taught: set[int] = set()
        for window, lesson in super()._lessons(example, gold):
            held = gold.within(window)
            taught.update(map(id, held))
            yield window, replace(lesson, queries=_practice(window, held, labelled))
        # The proposer reads one sentence at a time, so the others can only be asked for.
        for relation in gold.relations:
            if relation.implicit or id(relation) in taught:
                continue
            edges = [edge for part in relation.parts for edge in (part.start, part.end)]
            if max(edges) - min(edges) <= MAX_QUERY_TOKENS:
                window = covering_window(relation.parts)
                found = window.word_tuple(relation)
                queries = (*_practice(window, gold.within(window), labelled), found)
                yield window, Lesson(window.words, [found], complete=False, queries=queries)


def _practice(window: Window, held: list[Relation], labelled: bool) -> tuple[WordTuple, ...]:
    tuples = [window.word_tuple(relation) for relation in held if not relation.implicit]
    phrases = [window.locate(span) for relation in held for span in relation.arguments]
    return practice_queries(window.words, tuples, phrases, complete=labelled)


def _checked(doc: Doc, arguments: Sequence[Span]) -> list[Span]:
    if not all(isinstance(span, Span) and span.doc is doc for span in arguments):
        raise ValueError(
            "query() takes a list of tuples of Spans from the given Doc, such as "
            f"[(doc[0:2], doc[3:5])]; got {arguments!r} as a tuple."
        )
    spans = [trimmed(span) for span in arguments]
    if not 2 <= len(spans) <= MAX_ARGUMENTS or not all(spans):
        raise ValueError(
            f"A query needs 2 to {MAX_ARGUMENTS} arguments, none of them blank; got {arguments!r}."
        )
    if any(overlap((a.start, a.end), (b.start, b.end)) for a, b in combinations(spans, 2)):
        raise ValueError(f"The arguments of a query cannot overlap; got {arguments!r}.")
    return spans


def _pairs(window: Window, ends: dict[int, set[int]]) -> list[tuple[Range, ...]]:
    """The ordered pairs of given arguments whose midpoint is in the window's core."""
    doc = window.sentence.doc
    spans = [doc[start:end] for start in window.tokens for end in sorted(ends.get(start, ()))]
    located = [window.locate(span) for span in spans if window.holds([span])]
    pairs: list[tuple[Range, ...]] = [
        (a, b)
        for a, b in permutations(located, 2)
        if not overlap(a, b) and (a[0] + b[0]) // 2 in window.core
    ]
    if len(pairs) > MAX_PAIRS:
        warnings.warn(
            f"A sentence has more than {MAX_PAIRS} pairs of arguments. Only those whose subject "
            "comes earliest were asked about; use query() for the others.",
            stacklevel=2,
        )
    return pairs[:MAX_PAIRS]


@Language.factory(
    QuoreRelation.factory,
    assigns=["doc._.relations"],
    default_config={
        "model": {"@architectures": "spacy_quore.EncodeOnce.v1", "tok2vec": bundles.ENCODER_CONFIG},
        "threshold": 0.35,
        "extension": "relations",
        "arguments": "auto",
        "scorer": {"@scorers": "spacy_quore.explicit_scorer.v1"},
    },
    default_score_weights={"explicit_f": 1.0, "explicit_p": 0.0, "explicit_r": 0.0},
)
def make_quore_relation(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    extension: str,
    arguments: str,
    scorer: Callable | None,
) -> QuoreRelation:
    return QuoreRelation(
        nlp,
        model,
        name,
        arguments=arguments,
        threshold=threshold,
        extension=extension,
        scorer=scorer,
    )
