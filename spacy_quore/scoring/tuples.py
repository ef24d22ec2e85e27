"""Predicted relations against gold ones in the same convention: the pipes' own scorers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import registry

from .. import storage
from ..characters import split
from ..relation import Relation, Triple

LEAST_OVERLAP = 0.75
LEAST_WHOLE_OVERLAP = 0.7
SLIGHT_WORDS = frozenset({"a", "an", "the", "is", "was"})


def word_f1(a: str, b: str) -> float:
    ours, theirs = map(Counter, split(a, b))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if a or b else 1.0


def phrase_words(phrase: str) -> list[str]:
    """What two phrases must share to be the same: all but case, articles, "is" and "was"."""
    return [word for word in split(phrase.lower())[0] if word not in SLIGHT_WORDS]


def pair_up(
    predicted: Sequence[Relation], gold: Sequence[Relation], *, whole: bool = False
) -> dict[int, int]:
    """Indices of predicted relations to those of the gold ones that they hit, one to one.

    whole: compare all of the tuples, and not their core triples.
    """
    least = LEAST_WHOLE_OVERLAP if whole else LEAST_OVERLAP
    ours, theirs = (
        [_whole(r) if whole else r.triples[0] for r in side] for side in (predicted, gold)
    )
    sentences = [_extent([relation.sentence]) for relation in predicted]
    extents = [_extent(relation.parts) for relation in gold]
    candidates = [
        (-sum(overlaps), -predicted[i].score, i, j)
        for i, a in enumerate(ours)
        for j, b in enumerate(theirs)
        if sentences[i][0] < extents[j][1]
        and extents[j][0] < sentences[i][1]
        and min(overlaps := _overlaps(a, b, gold[j].implicit)) >= least
    ]
    pairs: dict[int, int] = {}
    for *_, i, j in sorted(candidates):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def sides(
    examples: Iterable[Example], *, extension: str, implicit: bool
) -> Iterable[tuple[list[Relation], list[Relation]]]:
    """Each annotated example's predicted and gold relations of one kind."""
    for example in examples:
        gold = storage.read_gold(example.reference, extension)
        if gold is not None:
            predicted = storage.read(example.predicted, extension)
            yield (
                [relation for relation in predicted if relation.implicit == implicit],
                [relation for relation in gold if relation.implicit == implicit],
            )


def score_relations(
    examples: Iterable[Example], *, implicit: bool, extension: str = storage.DEFAULT_EXTENSION
) -> dict[str, Any]:
    """Precision, recall and F1 of core triples; if explicit, also whole tuples and qualifiers."""
    core, whole = PRFScore(), PRFScore()
    qualifiers = {} if implicit else {n: PRFScore() for n in ("negated", "uncertain", "source")}
    for predicted, gold in sides(examples, extension=extension, implicit=implicit):
        pairs = pair_up(predicted, gold)
        core += _hits(pairs, predicted, gold)
        if not implicit:
            whole += _hits(pair_up(predicted, gold, whole=True), predicted, gold)
        for name, score in qualifiers.items():
            for i, j in pairs.items():
                ours, theirs = getattr(predicted[i], name), getattr(gold[j], name)
                hit = bool(ours and theirs) and word_f1(str(ours), str(theirs)) >= LEAST_OVERLAP
                score += PRFScore(tp=hit, fp=bool(ours) - hit, fn=bool(theirs) - hit)
    kind = "implicit" if implicit else "explicit"
    return {
        f"{kind}_p": core.precision,
        f"{kind}_r": core.recall,
        f"{kind}_f": core.fscore,
        **({} if implicit else {"whole_f": whole.fscore}),
        **{f"{name}_f": score.fscore for name, score in qualifiers.items()},
    }


def _hits(pairs: dict[int, int], predicted: list[Relation], gold: list[Relation]) -> PRFScore:
    return PRFScore(tp=len(pairs), fp=len(predicted) - len(pairs), fn=len(gold) - len(pairs))


def _whole(relation: Relation) -> Triple:
    """The subject, all the relation's spans, and all the other arguments."""
    subject, *others = (argument.text for argument in relation.arguments)
    return subject, " ".join(span.text for span in relation.spans), " ".join(others)


def _extent(spans: Sequence[Span]) -> tuple[int, int]:
    return min(span.start_char for span in spans), max(span.end_char for span in spans)


def _overlaps(a: Triple, b: Triple, implicit: bool) -> list[float]:
    ours, theirs = (triple[1].replace("…", "") for triple in (a, b))  # The gap is no word.
    relation = (
        float(phrase_words(ours) == phrase_words(theirs)) if implicit else word_f1(ours, theirs)
    )
    return [word_f1(a[0], b[0]), relation, word_f1(a[2], b[2])]


@registry.scorers("spacy_quore.explicit_scorer.v1")
def make_explicit_scorer() -> Callable:
    return partial(score_relations, implicit=False)


@registry.scorers("spacy_quore.implicit_scorer.v1")
def make_implicit_scorer() -> Callable:
    return partial(score_relations, implicit=True)
