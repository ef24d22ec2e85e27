"""Algorithm 1 of the QuORE paper: pairs of arguments that have no relation."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from random import Random

from ...queries import Context, GoldQuery, Offsets


def add_negatives(contexts: Iterable[Context], *, seed: int) -> Iterator[Context]:
    """Give each context one query with no relation, or none.

    The draw is uniform over the ordered pairs of distinct arguments that have no relation, and
    one empty choice. Arguments with the same text are one argument, as they are in a template.
    """
    random = Random(seed)
    for context in contexts:
        pair = random.choice([*_unrelated_pairs(context), None]) if context.queries else None
        if pair is None:
            yield context
        else:
            negative = GoldQuery(f"AUG_{context.queries[0].id}", pair, ())
            yield context._replace(queries=(*context.queries, negative))


def _unrelated_pairs(context: Context) -> list[tuple[Offsets, Offsets]]:
    for query in context.queries:
        if len(query.arguments) != 2:
            raise ValueError(
                f"Query {query.id} has {len(query.arguments)} arguments. "
                "Negatives are drawn only for binary corpora."
            )
        if not query.spans:
            raise ValueError(f"Query {query.id} has no relation: the corpus has negatives already.")
    text = context.text
    related = {
        tuple(text[start:end] for start, end in query.arguments) for query in context.queries
    }
    distinct = {text[start:end]: (start, end) for start, end in context.arguments}
    return [
        (distinct[first], distinct[second])
        for first, second in permutations(distinct, 2)
        if (first, second) not in related
    ]
