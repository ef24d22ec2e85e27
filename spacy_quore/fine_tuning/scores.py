"""F1 on a user's gold, for the kinds of relation that it labels."""

from collections import defaultdict
from collections.abc import Sequence

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from .. import storage
from ..gold import PARTIAL
from ..scoring.tuples import pair_up
from .examples import label_of


def score_gold(nlp: Language, docs: Sequence[Doc]) -> dict[str, PRFScore]:
    """Of core triples, under "explicit" and "implicit".

    Partial Docs are under "links". There only predictions with one of gold's labels count, from
    either pipe, since `implicit_tuple` does not repeat what a verb says in the same words.
    """
    labels = {label_of(r) for doc in docs if doc.user_data.get(PARTIAL) for r in storage.read(doc)}
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for doc, predicted in zip(docs, nlp.pipe(doc.text for doc in docs), strict=True):
        sides = storage.read(predicted), storage.read(doc)
        if doc.user_data.get(PARTIAL):
            kinds = {"links": [[r for r in side if label_of(r) in labels] for side in sides]}
        else:
            kinds = {
                kind: [[r for r in side if r.implicit == (kind == "implicit")] for side in sides]
                for kind in ("explicit", "implicit")
            }
        for kind, (found, gold) in kinds.items():
            hits = len(pair_up(found, gold))
            scores[kind] += PRFScore(tp=hits, fp=len(found) - hits, fn=len(gold) - hits)
    return {kind: score for kind, score in scores.items() if score.tp + score.fn}
