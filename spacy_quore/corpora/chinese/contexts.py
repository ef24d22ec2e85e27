"""From a corpus's records, one fact each, to one context a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha1

from ...queries import Context, GoldQuery, Offsets


def fact(text: str, arguments: Sequence[Offsets], spans: Iterable[Offsets]) -> Context:
    """A context of one query, whose id depends only on the text and the arguments."""
    name = "_".join([digest(text), *(f"{start}-{end}" for start, end in arguments)])
    return Context(text, tuple(arguments), (GoldQuery(name, tuple(arguments), joined(spans)),))


def digest(text: str) -> str:
    return sha1(text.encode(), usedforsecurity=False).hexdigest()[:12]


def joined(spans: Iterable[Offsets]) -> tuple[Offsets, ...]:
    """In text order, with spans that touch made one."""
    runs: list[Offsets] = []
    for start, end in sorted(spans):
        if runs and runs[-1][1] >= start:
            runs[-1] = (runs[-1][0], max(runs[-1][1], end))
        else:
            runs.append((start, end))
    return tuple(runs)


def merge(contexts: Iterable[Context], dropped: Counter[str]) -> Iterator[Context]:
    """One context for each text, and in it one query for each tuple of argument strings.

    A query has one answer, so of different relations the longest stays, and of equals the first.
    """
    rivals: dict[str, dict[tuple[str, ...], list[GoldQuery]]] = defaultdict(dict)
    for text, _, queries in contexts:
        for query in queries:
            rivals[text].setdefault(_strings(text, query.arguments), []).append(query)
    for text, groups in rivals.items():
        kept = tuple(_settle(text, group, dropped) for group in groups.values())
        arguments = {argument for query in kept for argument in query.arguments}
        yield Context(text, tuple(sorted(arguments)), kept)


def _settle(text: str, queries: list[GoldQuery], dropped: Counter[str]) -> GoldQuery:
    relations = ["".join(_strings(text, query.spans)) for query in queries]
    best = relations.index(max(relations, key=len))
    dropped.update(
        "repeat" if relation == relations[best] else "second relation for the same arguments"
        for index, relation in enumerate(relations)
        if index != best
    )
    return queries[best]


def _strings(text: str, spans: Iterable[Offsets]) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in spans)
