"""How well `query()` answers: on gold tuples, and on pairs of arguments that share no tuple."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations
from statistics import fmean

from spacy.tokens import Doc, Span

from .. import storage
from ..relation import Relation
from .tuples import word_f1

Ask = Callable[[Doc, list[Sequence[Span]]], list[Relation | None]]
Outcome = tuple[Relation | None, Relation | None]  # The answer, and the right one.


def ask_all(ask: Ask, docs: Iterable[Doc]) -> Iterator[Outcome]:
    for doc in docs:
        everything = storage.read(doc)
        gold = [relation for relation in everything if not relation.implicit]
        phrases = sorted({span for relation in gold for span in relation.arguments})
        unrelated = [
            (a, b)
            for a, b in permutations(phrases, 2)
            if (a.end_char <= b.start_char or b.end_char <= a.start_char)
            and not any(a in other.arguments and b in other.arguments for other in everything)
        ]
        answers = ask(doc, [*(relation.arguments for relation in gold), *unrelated])
        yield from zip(answers, [*gold, *[None] * len(unrelated)], strict=True)


def token_f1(answer: Relation | None, gold: Relation | None) -> float:
    """QuORE's measure for one query, on characters in Chinese: 1 if both are "none"."""
    return word_f1(*(" ".join(map(str, r.spans if r else ())) for r in (answer, gold)))


def score_queries(outcomes: Iterable[Outcome]) -> dict[str, float]:
    """A measure that has no query is left out."""
    scores = [(token_f1(answer, gold), len(gold.spans) if gold else 0) for answer, gold in outcomes]
    groups = {
        "token_f": [score for score, spans in scores if spans],
        "multi_span_f": [score for score, spans in scores if spans > 1],
        "none_rate": [score for score, spans in scores if not spans],
    }
    return {name: fmean(members) for name, members in groups.items() if members}
