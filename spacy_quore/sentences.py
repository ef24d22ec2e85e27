"""Sentence boundaries: the Doc's own, or else those of a splitter that leaves the Doc as it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from spacy.tokens import Span

from .characters import is_chinese

_END = re.compile(r"[.!?…。！？]+")
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r|[\f\u2029]")
_CLOSERS = frozenset(["'", "''", '"', "”", "’", ")", "]", "»", "）", "」", "』", "】"])
_CONTINUATIONS = frozenset(",;:")
_LONGEST_ASIDE = 16
# spaCy's tokenizer parts these from their full stop.
_TITLES = frozenset(
    {"capt", "cmdr", "col", "cpl", "fr", "ft", "hon", "lt", "maj", "pres", "rev", "sgt"}
    | {"mr", "mrs", "ms", "dr", "prof", "gen", "gov", "rep", "sen", "st", "mt", "vs"}
)
_BEFORE_NUMBERS = frozenset(
    {"approx", "art", "ca", "ch", "eq", "est", "fig", "no", "nos", "pp", "sec", "vol"}
)
# After an abbreviation's own full stop, only a word like these shows that a sentence has ended.
_OPENERS = frozenset(
    {"The", "A", "An", "This", "That", "These", "Those", "There", "But", "However", "In", "On"}
    | {"He", "She", "It", "They", "We", "His", "Her", "Its", "Their", "Our"}
)


def sentences(span: Span) -> list[Span]:
    """The sentences of a span, cut to its edges. The splitter decides where the Doc does not."""
    doc, tokens = span.doc, list(span)
    marks = [token.is_sent_start for token in tokens]
    split = _chinese_starts if doc.lang_ == "zh" else _starts
    guesses = set(split([token.text for token in tokens], span)) if None in marks[1:] else ()
    starts = [
        span.start + index
        for index, mark in enumerate(marks)
        if index and (index in guesses if mark is None else mark)
    ]
    edges = [span.start, *starts, span.end]
    return [doc[start:end] for start, end in pairwise(edges) if start < end]


def _starts(words: list[str], span: Span) -> Iterator[int]:
    first = stop = None  # The sentence's first word, and the mark that may have ended it.
    aside_end = -1
    for index, word in enumerate(words):
        if word.isspace():
            if first is not None and _BLANK_LINE.search(word):
                yield index
                first, stop, aside_end = None, None, -1
            continue
        if stop is not None and not _END.fullmatch(word):
            opens_quote = word in ("'", '"') and _is_detached(span, index)
            if word in _CLOSERS and not opens_quote:
                continue
            if index > aside_end and _ends_sentence(words, first or 0, stop, word):
                yield index
                first = None
            stop = None
        if first is None:
            first = index
        if word == "(" and ")" in (aside := words[index : index + _LONGEST_ASIDE]):
            aside_end = index + aside.index(")")
        elif word[-1] in ".!?…。！？":
            stop = index


def _chinese_starts(words: list[str], span: Span) -> Iterator[int]:
    """A Latin mark counts only after Chinese, since numbers, names and addresses hold them too."""
    started = ended = False
    title_end = -1
    for index, word in enumerate(words):
        if word.isspace():
            if started and _BLANK_LINE.search(word):
                yield index
                started = ended = False
        elif word[-1] in "。｡！？" or (word in ".．!?" and is_chinese(words[index - 1])):
            ended = started and index > title_end
        elif word not in _CLOSERS:
            if ended and word not in "，、；：":
                yield index
            started, ended = True, False
            if word == "《" and "》" in (title := words[index : index + 2 * _LONGEST_ASIDE]):
                title_end = index + title.index("》")


def _is_detached(span: Span, index: int) -> bool:
    """Whether a straight quote leans on the word after it, not on the one before."""
    before = span[index - 1]
    return bool(before.whitespace_ or before.is_space) and not span[index].whitespace_


def _ends_sentence(words: list[str], first: int, stop: int, following: str) -> bool:
    if not _END.fullmatch(words[stop]):
        return following in _OPENERS
    if following in _CONTINUATIONS or (following[0].islower() and not words[first][0].islower()):
        return False
    before = words[stop - 1].lower() if stop and words[stop] == "." else ""
    return not (before in _TITLES or (before in _BEFORE_NUMBERS and following[0].isdigit()))
