"""The `implicit_tuple` component: relations that no word states."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from .. import storage
from ..gold import STRINGS
from ..layers.shim import NetworkShim
from ..nn.seq2seq import Parts, Seq2Seq, Translation
from ..nn.span_pairs import SpanPairs
from ..relation import Relation, Triple
from ..scoring.carb import score_carb
from ..scoring.extraction import Extraction
from ..scoring.tuples import phrase_words
from ..windows import Window, windows
from . import bundles
from .base import RelationPipe


class ImplicitTuple(RelationPipe):
    factory = "implicit_tuple"
    implicit = True

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        from_bundle: bool = False,
        from_pipeline: str | None = None,
    ) -> None:
        super().initialize(
            get_examples, nlp=nlp, from_bundle=from_bundle, from_pipeline=from_pipeline
        )
        if from_bundle or from_pipeline:
            self.grow_vocabulary(list(get_examples()))

    def grow_vocabulary(self, examples: list[Example]) -> list[str]:
        """Let trained weights learn to write these examples' phrases. Returns the new words."""
        shim = cast(NetworkShim, self.model.shims[0])
        if shim.kind is not SpanPairs or not shim.has_weights:
            return []
        network = shim.trainable()
        words = network.grow_vocabulary(self._training_job(examples).items)
        shim.reset(network)
        return words

    def _find(self, parts: list[Window], originals: dict[Doc, Doc]) -> Iterator[Relation]:
        for sentence, group in groupby(super()._find(parts, originals), key=lambda r: r.sentence):
            explicit = [r for r in storage.read(sentence, self.extension) if not r.implicit]
            stated = {_reading(triple) for relation in explicit for triple in relation.triples}
            for relation in group:
                if _reading(relation.triples[0]) not in stated and not any(
                    _repeats(relation, other) for other in explicit
                ):
                    yield relation


class Seq2SeqTuple(ImplicitTuple):
    """The pipe around the paper's baseline, which is trained and scored on strings.

    They come from `user_data[STRINGS]`, or else from the reference's implicit relations.
    """

    def __init__(self, nlp: Language, model: Model, name: str, **options: Any) -> None:
        super().__init__(nlp, model, name, **options)
        self.tokenizer = nlp.tokenizer

    def string_tuples(self, docs: Iterable[Doc]) -> list[list[Extraction]]:
        """Each Doc's tuples in lower case, whether or not their arguments are in it.

        A sentence's likeliest comes first, and a confidence is a log-likelihood.
        """
        docs = self.readable(list(docs))
        found: dict[Doc, list[Extraction]] = {doc: [] for doc in docs}
        parts = [window for doc in found for window in windows(doc)]
        beams = self._run("write", parts, [window.words for window in parts])
        for window, beam in zip(parts, beams, strict=True):
            doc = window.sentence.doc
            found[doc] += [_extraction(doc, *hypothesis) for hypothesis in beam]
        return [found[doc] for doc in docs]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """By CaRB's scorer, whose partial credit shows progress long before a tuple is exact."""
        examples = list(examples)
        gold = [_extraction(e.predicted, parts) for e in examples for parts in self._strings(e)]
        written = self.string_tuples(example.predicted for example in examples)
        best = score_carb(gold, (found for tuples in written for found in tuples)).best
        return {"implicit_p": best.precision, "implicit_r": best.recall, "implicit_f": best.f1}

    def _lessons(self, example: Example) -> Iterator[tuple[Window, Translation]]:
        """Strings have no offsets, so a tuple goes to the window that has most of its words."""
        lessons = [(w, Translation(w.words, [])) for w in windows(example.predicted)]
        for parts in self._strings(example) if lessons else ():
            words = {word for part in parts for word in part}
            shared = [len(words & {word.lower() for word in w.words}) for w, _ in lessons]
            lessons[shared.index(max(shared))][1].tuples.append(parts)
        return ((window, lesson) for window, lesson in lessons if lesson.tuples)

    def _strings(self, example: Example) -> list[Parts]:
        relations = storage.read_gold(example.reference, self.extension) or ()
        triples = [relation.triples[0] for relation in relations if relation.implicit]
        return [
            tuple(
                tuple(t.lower_ for t in self.tokenizer(text) if not t.is_space) for text in triple
            )
            for triple in example.reference.user_data.get(STRINGS, triples)
        ]


def _extraction(doc: Doc, parts: Parts, confidence: float = 1.0) -> Extraction:
    subject, relation, target = map(" ".join, parts)
    return Extraction(doc.text, relation, (subject, target), confidence)


def _reading(triple: Triple) -> tuple[str, ...]:
    """The same for triples that only part their words differently."""
    return tuple(phrase_words(" ".join(triple)))


def _repeats(implicit: Relation, explicit: Relation) -> bool:
    """Whether the explicit relation says the same of the same two things."""
    same_things = all(
        ours.start < theirs.end and theirs.start < ours.end
        for ours, theirs in zip(implicit.arguments, explicit.arguments, strict=False)
    )
    return same_things and phrase_words(implicit.label) == phrase_words(explicit.triples[0][1])


@Language.factory(
    ImplicitTuple.factory,
    assigns=["doc._.relations"],
    default_config={
        "model": {"@architectures": "spacy_quore.SpanPairs.v1", "tok2vec": bundles.ENCODER_CONFIG},
        "threshold": 0.25,
        "extension": "relations",
        "scorer": {"@scorers": "spacy_quore.implicit_scorer.v1"},
    },
    default_score_weights={"implicit_f": 1.0, "implicit_p": 0.0, "implicit_r": 0.0},
)
def make_implicit_tuple(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    extension: str,
    scorer: Callable | None,
) -> ImplicitTuple:
    kind = Seq2SeqTuple if model.name == Seq2Seq.__name__ else ImplicitTuple
    return kind(nlp, model, name, threshold=threshold, extension=extension, scorer=scorer)
