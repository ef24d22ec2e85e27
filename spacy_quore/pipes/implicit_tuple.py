"""The `implicit_tuple` component: relations that no word states."""

from collections.abc import Callable, Iterator

from spacy.language import Language
from thinc.api import Model

from .. import storage
from ..relation import Relation
from ..scoring.tuples import phrase_words
from ..windows import Window
from . import bundles
from .base import RelationPipe


class ImplicitTuple(RelationPipe):
    factory = "implicit_tuple"
    implicit = True

    def _find(self, parts: list[Window]) -> Iterator[Relation]:
        for relation in super()._find(parts):
            stated = storage.read(relation.sentence, self.extension)
            if not any(_repeats(relation, other) for other in stated if not other.implicit):
                yield relation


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
        "threshold": 0.35,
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
    return ImplicitTuple(nlp, model, name, threshold=threshold, extension=extension, scorer=scorer)
