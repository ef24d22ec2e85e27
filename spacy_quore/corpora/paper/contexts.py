"""LSOIE's conventions for a tuple, which its readers share with the corpora put into its style."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...queries import Context, GoldQuery, Offsets
from .placing import Words, word_offsets

NOT_A_SPAN = "a part is not a span of the context"

# The only auxiliaries that join a predicate in LSOIE, and only from directly before the verb.
AUXILIARIES = frozenset({"can", "had", "might", "should", "will", "would"})

_PRONOUNS = frozenset(
    {
        *("i", "me", "my", "myself", "we", "us", "our", "ourselves"),
        *("you", "your", "yourself", "yourselves", "he", "him", "his", "himself"),
        *("she", "her", "herself", "it", "its", "itself", "they", "them", "their", "themselves"),
    }
)


class VerbTuple(NamedTuple):
    text: str
    predicate: Offsets
    arguments: Sequence[Offsets]


def to_contexts(
    outcomes: Iterable[VerbTuple | str], name: str, dropped: Counter[str]
) -> Iterator[Context]:
    """As in the paper's files, a tuple is a context whose query is its first two arguments.

    outcomes: Tuples, and for each record that gave none, the reason.
    name: The start of the queries' ids.
    """
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, str):
            dropped[outcome] += 1
        elif len(arguments := tuple(sorted(set(outcome.arguments)))) < 2:
            dropped["fewer than two arguments"] += 1
        else:
            query = GoldQuery(f"{name}_{number}", arguments[:2], (outcome.predicate,))
            yield Context(outcome.text, arguments, (query,))


def in_lsoie_style(
    words: Sequence[str], predicate: Words, arguments: Iterable[Words]
) -> VerbTuple | str:
    """Apply LSOIE's filter of pronouns, and give each word to one part, as its tags do."""
    ends = dict(sorted(arguments))  # Of those that start together, the longest.
    if any(" ".join(words[start:end]).lower() in _PRONOUNS for start, end in ends.items()):
        return "an argument is a pronoun"
    spans = []
    for start, end in ends.items():
        end = min([end, *(later for later in ends if later > start)])
        if start < predicate[0] and predicate[1] < end:
            return NOT_A_SPAN
        if start < predicate[0]:
            spans.append((start, min(end, predicate[0])))
        elif end > predicate[1]:
            spans.append((max(start, predicate[1]), end))
    relation, *placed = word_offsets(words, [predicate, *spans])
    return VerbTuple(" ".join(words), relation, placed)
