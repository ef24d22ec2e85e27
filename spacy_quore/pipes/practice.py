"""Training queries: the kinds of arguments that users will give, with the right answers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, permutations

from ..characters import is_chinese
from ..nn.tuples import MAX_ARGUMENTS, Range, WordTuple, overlap, positions
from ..triples import wordings

_PREPOSITIONS = frozenset(
    {"of", "in", "for", "on", "at", "with", "from", "to", "by", "about", "near", "against"}
)
_DETERMINERS = frozenset({"the", "a", "an"})
_LONGEST_PHRASE = (
    10  # A longer argument is more likely a clause, which has no entity to stand for it.
)


def practice_queries(
    words: list[str], tuples: Sequence[WordTuple], others: Sequence[Range], *, complete: bool
) -> tuple[WordTuple, ...]:
    """A random few of a window's queries. `others` are further phrases to pair up as negatives."""
    forms = [form for found in tuples for form in _forms(words, found)]
    related = random.sample(tuples, min(len(tuples), 1))
    for form in random.sample(forms, min(len(forms), 1)):
        arguments = [random.choice([span, _narrow(words, span)]) for span in form.arguments]
        related.append(replace(form, arguments=tuple(arguments)))
    if not complete:
        return tuple(related)
    phrases = {span for found in (*tuples, *forms) for span in found.arguments}
    phrases |= {*others, *_names(words)}
    heads = {span: _head(words, span) for span in phrases}
    answered = {(heads[form.arguments[0]], heads[form.arguments[1]]) for form in forms}
    unrelated = [
        (a, b)
        for a, b in permutations(sorted(phrases), 2)
        if not overlap(a, b) and (heads[a], heads[b]) not in answered
    ]
    # A reversed pair is easy to reject, so most negatives start with a true subject or run forward.
    subjects = {subject for subject, _ in answered}
    weights = [1 + 2 * (a < b) + 2 * (heads[a] in subjects) for a, b in unrelated]
    pairs = set(random.choices(unrelated, weights, k=random.randint(1, 2))) if unrelated else set()
    return (*related, *map(WordTuple, sorted(pairs)))


def _forms(words: list[str], found: WordTuple) -> Iterator[WordTuple]:
    """The subject with each other argument, and the object split at a preposition."""
    yield from _pairs(words, found)
    subject, (start, end), *later = found.arguments
    cut = _preposition(words, (start, end))
    if cut is not None and len(found.arguments) < MAX_ARGUMENTS and end - start <= _LONGEST_PHRASE:
        arguments = (subject, (start, cut), (cut + 1, end))
        slots = (found.slots[0], ((cut, cut + 1),), found.slots[-1])
        split = replace(found, arguments=arguments, slots=slots)
        yield split
        yield from _pairs(words, split)


def _pairs(words: list[str], found: WordTuple) -> Iterator[WordTuple]:
    """A tuple's triples, as queries."""
    subject, *others = found.arguments
    chinese = any(is_chinese(words[position]) for position in positions(found.spans))
    for other, wording in zip(
        others, wordings(found.arguments, found.slots, chinese=chinese), strict=True
    ):
        yield replace(found, arguments=(subject, other), slots=tuple(map(_joined, wording)))


def _joined(spans: list[Range]) -> tuple[Range, ...]:
    joined = spans[:1]
    for start, end in spans[1:]:
        if joined[-1][1] == start:
            start = joined.pop()[0]
        joined.append((start, end))
    return tuple(joined)


def _preposition(words: list[str], span: Range) -> int | None:
    inner = range(span[0] + 1, span[1] - 1)
    return next((position for position in inner if words[position].lower() in _PREPOSITIONS), None)


def _head(words: list[str], span: Range) -> int:
    """The last word before any preposition: phrases that share it name the same thing."""
    return (_preposition(words, span) or span[1]) - 1


def _names(words: list[str]) -> Iterator[Range]:
    """Runs of capitalised words and numbers, which stand in for named entities."""

    def is_name(position: int) -> bool:
        word = words[position]
        return (word[0].isupper() or word[0].isdigit()) and word.lower() not in _DETERMINERS

    for named, group in groupby(range(len(words)), is_name):
        if named:
            run = list(group)
            yield run[0], run[-1] + 1


def _narrow(words: list[str], span: Range) -> Range:
    """The name at the phrase's head, or else the phrase without its determiner or modifiers."""
    start, end = span
    if "的" in words[start : end - 1]:
        return max(
            position for position in range(start, end - 1) if words[position] == "的"
        ) + 1, end
    if end - start > _LONGEST_PHRASE:
        return span
    head = _head(words, span)
    for first, last in _names(words):
        if first <= head < last:
            return max(first, start), min(last, end)
    return start + (end - start > 1 and words[start].lower() in _DETERMINERS), end
