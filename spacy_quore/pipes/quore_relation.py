"""The `quore_relation` component: relations that words of the text state."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, ClassVar

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..characters import moved
from ..gold import PARTIAL, Gold, trimmed, words_at
from ..nn.query_encoder import QueryEncoder, slots_by_place
from ..nn.tuples import Lesson, Questions, Range, WordTuple, overlap
from ..queries import Context
from ..relation import Relation
from ..scoring.paper import Prediction, score_predictions
from ..windows import MAX_QUERY_TOKENS, Window, covering_window
from . import bundles
from .base import RelationPipe, moved_to
from .practice import practice_queries

MAX_PAIRS = 1024  # Of given arguments, in one window.
_GOLD_BATCH = 512


class QuoreRelation(RelationPipe):
    factory = "quore_relation"
    implicit = False
    max_query_tokens: ClassVar[int] = MAX_QUERY_TOKENS

    def __init__(
        self, nlp: Language, model: Model, name: str, *, arguments: str | None, **options: Any
    ) -> None:
        super().__init__(nlp, model, name, **options)
        self.arguments = arguments

    def query(self, doc: Doc, queries: Iterable[Sequence[Span]]) -> list[Relation | None]:
        """For each tuple of arguments, subject first, their relation or None. Sets nothing."""
        (readable,) = self.readable([doc])
        asked = [self._arguments(doc, arguments, readable) for arguments in queries]
        parts: dict[Range, Window] = {}
        members = defaultdict(list)
        for index, arguments in enumerate(asked):
            window = covering_window(arguments, limit=self.max_query_tokens)
            key = (window.sentence.start, window.sentence.end)
            parts.setdefault(key, window)
            members[key].append(index)
        parts = {key: window for key, window in parts.items() if self._can_read(window)}
        items = [[tuple(map(parts[key].locate, asked[i])) for i in members[key]] for key in parts]
        answers: list[Relation | None] = [None] * len(asked)
        results = self._answer(list(parts.values()), items, alone=not self._listens)
        for key, replies in zip(parts, results, strict=True):
            for index, (relation, _) in zip(members[key], replies, strict=True):
                answers[index] = relation and moved_to(relation, doc)
        return answers

    def answer_gold(self, examples: Iterable[Example]) -> list[Prediction]:
        """Ask the references' gold queries, each with its whole Doc as the context."""
        predictions = []
        for batch in minibatch(examples, _GOLD_BATCH):
            docs = self.readable([example.predicted for example in batch])
            asked = [
                (context, *self._located(context, doc))
                for doc, example in zip(docs, batch, strict=True)
                if (context := Context.from_doc(example.reference))
            ]
            items = [[found.arguments for found in tuples] for *_, tuples in asked]
            results = self._answer([window for _, window, _ in asked], items)
            predictions += [
                Prediction(
                    gold.id,
                    [span.text for span in sorted(relation.spans if relation else ())],
                    [context.text[start:end] for start, end in gold.spans],
                    head,
                )
                for (context, *_), replies in zip(asked, results, strict=True)
                for gold, (relation, head) in zip(context.queries, replies, strict=True)
            ]
        return predictions

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        return super().score(examples) | score_predictions(self.answer_gold(examples))

    def _find(self, parts: list[Window], originals: dict[Doc, Doc]) -> Iterator[Relation]:
        if self.arguments == "auto":
            yield from super()._find(parts, originals)
        elif self.arguments is not None:
            docs = {window.sentence.doc for window in parts}
            given = {doc: self._given(originals[doc], doc) for doc in docs}
            pairs = [_pairs(window, given[window.sentence.doc]) for window in parts]
            for replies in self._answer(parts, pairs):
                yield from (relation for relation, _ in replies if relation)

    def _given(self, doc: Doc, readable: Doc) -> dict[int, set[int]]:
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
            if span := trimmed(moved(span, readable)):
                ends[span.start].add(span.end)
        return ends

    def _answer(
        self, parts: list[Window], items: list[list[tuple[Range, ...]]], *, alone: bool = False
    ) -> Iterator[list[tuple[Relation | None, str | None]]]:
        """Each query's relation, and the head that answered."""
        asked = [Questions(window.words, many) for window, many in zip(parts, items, strict=True)]
        results = self._run("answer", [w.excerpt() for w in parts] if alone else parts, asked)
        calibration = self.calibration("answer")
        for window, answers in zip(parts, results, strict=True):
            yield [
                (self._relation(window, found, calibration), found.head)
                if found.spans and calibration.score(found.score) >= self.threshold
                else (None, found.head)
                for found in answers
            ]

    def _arguments(self, doc: Doc, arguments: Sequence[Span], readable: Doc) -> list[Span]:
        if not all(isinstance(span, Span) and span.doc is doc for span in arguments):
            raise ValueError(
                "query() takes a list of tuples of Spans from the given Doc, such as "
                f"[(doc[0:2], doc[3:5])]; got {arguments!r} as a tuple."
            )
        spans = [trimmed(moved(span, readable)) for span in arguments]
        if not 2 <= len(spans) <= self.max_arguments or not all(spans):
            raise ValueError(
                f"A query needs 2 to {self.max_arguments} arguments, none of them blank; "
                f"got {arguments!r}."
            )
        if any(overlap((a.start, a.end), (b.start, b.end)) for a, b in combinations(spans, 2)):
            raise ValueError(f"The arguments of a query cannot overlap; got {arguments!r}.")
        return spans

    def _located(self, context: Context, doc: Doc) -> tuple[Window, list[WordTuple]]:
        """Gold queries as words of their context."""
        window = Window.of(doc[:])
        most = max((len(query.arguments) for query in context.queries), default=0)
        if not 0 < len(window) <= 2 * self.max_query_tokens or most > self.max_arguments:
            raise ValueError(
                f"{self.name} takes contexts of 1 to {2 * self.max_query_tokens} words and queries "
                f"of up to {self.max_arguments} arguments, but {context.text[:60]!r} has "
                f"{len(window)} and {most}."
            )
        tuples = []
        for query in context.queries:
            arguments, spans = (
                tuple(window.locate(words_at(doc, offsets)) for offsets in parts)
                for parts in (query.arguments, query.spans)
            )
            tuples.append(WordTuple(arguments, slots_by_place(arguments, spans)))
        return window, tuples

    def _lessons(self, example: Example) -> Iterator[tuple[Window, Lesson]]:
        yield from super()._lessons(example)
        if context := Context.from_doc(example.reference):
            window, tuples = self._located(context, example.predicted)
            related = [found for found in tuples if found.spans]
            yield window, Lesson(window.words, related, complete=False, queries=tuple(tuples))

    def _relation_lessons(self, example: Example, gold: Gold) -> Iterator[tuple[Window, Lesson]]:
        labelled = not example.reference.user_data.get(PARTIAL)
        taught: set[int] = set()
        for window, lesson in super()._relation_lessons(example, gold):
            held = gold.within(window)
            taught.update(map(id, held))
            yield window, replace(lesson, queries=_practice(window, held, labelled))
        # The proposer reads one sentence at a time, so the others can only be asked for.
        for relation in gold.relations:
            if relation.implicit or id(relation) in taught:
                continue
            edges = [edge for part in relation.parts for edge in (part.start, part.end)]
            if max(edges) - min(edges) <= self.max_query_tokens:
                window = covering_window(relation.parts, limit=self.max_query_tokens)
                found = window.word_tuple(relation)
                queries = (*_practice(window, gold.within(window), labelled), found)
                yield window, Lesson(window.words, [found], complete=False, queries=queries)


class QueryEncoderRelation(QuoreRelation):
    """The pipe around the paper's model, which must be given its arguments."""

    max_arguments = 100
    max_query_tokens = 2048

    def _find(self, parts: list[Window], originals: dict[Doc, Doc]) -> Iterator[Relation]:
        if self.arguments == "auto":
            raise ValueError(
                f'{self.name} has a query encoder, which cannot propose arguments. Set "arguments" '
                'to "ents", to the key of a span group, or to null if you only call query().'
            )
        return super()._find(parts, originals)


def _practice(window: Window, held: list[Relation], labelled: bool) -> tuple[WordTuple, ...]:
    tuples = [window.word_tuple(relation) for relation in held if not relation.implicit]
    phrases = [window.locate(span) for relation in held for span in relation.arguments]
    return practice_queries(window.words, tuples, phrases, complete=labelled)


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
    arguments: str | None,
    scorer: Callable | None,
) -> QuoreRelation:
    kind = QueryEncoderRelation if model.name == QueryEncoder.__name__ else QuoreRelation
    return kind(
        nlp,
        model,
        name,
        arguments=arguments,
        threshold=threshold,
        extension=extension,
        scorer=scorer,
    )
