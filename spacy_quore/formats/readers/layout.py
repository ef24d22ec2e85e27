"""Paragraphs from glyphs placed on pages. Distances are in points, and y grows upwards."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from .prose import OMITTED, inline_code, is_code_font, superscript

# As shares of the font size.
_WORD_GAP = 0.14
_CELL_GAP = 1.5
_SAME_LINE = 0.55

_BOLD_FONT = re.compile(r"bold|black|heavy|demi|medi\b|cmb|sfbx", re.IGNORECASE)
_BULLET = re.compile(rf"[•◦▪▫■□●○‣⁃∙·\ue000-\uf8ff{OMITTED}]\s*|[*–-]\s+")
_NUMBERED = re.compile(r"\(?(\d{1,2}|[a-z])[.)]\s")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)）]*$")
_PAGE_NUMBER = re.compile(r"(page )?[-– ]*(\d+|[ivx]+)[-– ]*((of|/) ?\d+)?", re.IGNORECASE)
_LEADER = re.compile(r"(\. ?){5,}\s*\w*$")  # A line of a table of contents.
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-‐]\n([^\W\d_]+)")
_FIRST_WORD = re.compile(r"[ -~]\S*|.")  # A Chinese line may break after any character.

_is_code_font = cache(is_code_font)


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str


@dataclass(slots=True)
class Line:
    """A line of a paragraph, or of one cell of a table."""

    runs: list[tuple[bool, str]]  # Whether it is in a code font, and its text.
    left: float
    right: float
    baseline: float
    size: float
    bold: bool

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.runs).strip()


def lines_of(glyphs: list[Glyph]) -> list[Line]:
    groups: list[list[Glyph]] = []
    spaced = False
    for glyph in glyphs:
        if not glyph.text.strip() or not glyph.size:
            spaced = True
            continue
        if groups and _follows(last := groups[-1][-1], glyph):
            if spaced or glyph.left - last.right > _WORD_GAP * max(glyph.size, last.size):
                groups[-1].append(last._replace(text=" "))
            groups[-1].append(glyph)
        else:
            groups.append([glyph])
        spaced = False
    return list(map(_line, groups))


def paragraphs(pages: list[list[Line]]) -> Iterator[str]:
    """The body, then the footnotes, without running heads, page numbers and code."""
    lines = list(chain(*pages))
    if not lines:
        return
    body_size = _commonest((round(line.size, 1), len(line.text)) for line in lines)
    steps = [(a.baseline - b.baseline) / a.size for a, b in pairwise(lines) if _is_below(a, b)]
    leading = _commonest((round(step, 1), 1) for step in steps) if steps else 1.2
    runs = [run for line in lines for run in line.runs]
    # A document typed in a typewriter font is not code.
    typed = sum(len(text) for code, text in runs if code) > 0.9 * sum(len(t) for _, t in runs)
    parts = [_body_and_notes(page, body_size) for page in _without_margins(pages)]
    ordered = [line for part in zip(*parts, strict=True) for line in chain(*part)]
    texts = [_text(block, typed) for block in _blocks(ordered, leading)]
    words = {w.lower() for text in texts for w in _WORD.findall(_BROKEN_WORD.sub(" ", text))}
    for text in texts:
        yield _BROKEN_WORD.sub(lambda found: _mend(found[1], found[2], words), text)


def _follows(last: Glyph, glyph: Glyph) -> bool:
    size = max(glyph.size, last.size)
    gap = abs(glyph.left - last.right) / size
    # A typewriter font's spaces are over twice as wide, and a justified line stretches them.
    widest = _CELL_GAP * (3 if _is_code_font(glyph.font) and _is_code_font(last.font) else 1)
    return abs(glyph.baseline - last.baseline) < _SAME_LINE * size and gap < widest


def _line(glyphs: list[Glyph]) -> Line:
    # Code is often set smaller than the words around it.
    size = _commonest((glyph.size, not _is_code_font(glyph.font)) for glyph in glyphs)
    baseline = _commonest((glyph.baseline, 1) for glyph in glyphs)
    runs: list[tuple[bool, str]] = []

    def kind(glyph: Glyph) -> tuple[bool, bool]:
        raised = glyph.size < size and glyph.baseline > baseline + 0.2 * size
        return _is_code_font(glyph.font), raised

    for (code, raised), run in groupby(glyphs, kind):
        text = "".join(glyph.text for glyph in run)
        if raised and text.strip().isdigit():
            # After a word or a mark, a raised number points to a footnote.
            is_mark = not runs or re.search(r"([^\W\d]{3}|[.,;:”。，])$", runs[-1][1])
            text = text.lstrip("0123456789") if is_mark else superscript(text)
        runs.append((code, text))
    bold = all(map(_BOLD_FONT.search, {glyph.font for glyph in glyphs}))
    return Line(runs, glyphs[0].left, glyphs[-1].right, baseline, size, bold)


def _commonest(weighted: Iterable[tuple[float, int]]) -> float:
    counts: Counter = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return counts.most_common(1)[0][0]


def _without_margins(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """A running head stands apart at the top or foot of its page, and recurs on another."""

    def key(line: Line) -> tuple[int, str]:
        return round(line.baseline), re.sub(r"\d+", "", line.text)

    margins = [_margin_lines(page) for page in pages]
    counts = Counter(chain.from_iterable(set(map(key, lines)) for lines in margins))
    for page, lines in zip(pages, margins, strict=True):
        heads = [x for x in lines if counts[key(x)] > 1 or _PAGE_NUMBER.fullmatch(x.text)]
        rows = {round(line.baseline) for line in heads}
        yield [line for line in page if round(line.baseline) not in rows]


def _margin_lines(page: list[Line]) -> list[Line]:
    rows = sorted({round(line.baseline) for line in page})
    if len(rows) < 2:
        return []
    gaps = {rows[0]: rows[1] - rows[0], rows[-1]: rows[-1] - rows[-2]}
    return [line for line in page if gaps.get(round(line.baseline), 0) > 1.8 * line.size]


def _body_and_notes(page: list[Line], body_size: float) -> tuple[list[Line], list[Line]]:
    """Small print at the foot of a page would part a sentence that goes on overleaf."""
    end = len(page)
    while end and page[end - 1].size < 0.92 * body_size:
        end -= 1
    return (page[:end], page[end:]) if end else (page, [])


def _blocks(lines: list[Line], leading: float) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in lines:
        if block and not _continues(block, line, leading):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _is_below(above: Line, line: Line) -> bool:
    step = (above.baseline - line.baseline) / above.size
    return _SAME_LINE < step < 3 and line.left < above.right and above.left < line.right


def _continues(block: list[Line], line: Line, leading: float) -> bool:
    last = block[-1]
    text, ended = line.text, bool(_SENTENCE_END.search(last.text))
    if not text or abs(line.size - last.size) > 0.08 * last.size or _LEADER.search(last.text):
        return False
    if _BULLET.match(text) or (ended and _NUMBERED.match(text)):
        return False
    if abs(line.baseline - last.baseline) < _SAME_LINE * last.size:  # The next cell of a row.
        return False
    runs_on = not ended and (text[0].islower() or last.text.endswith(("-", ",")))
    if line.bold != last.bold and not runs_on:
        return False
    if _is_below(last, line):
        if last.baseline - line.baseline > 1.2 * leading * last.size:
            return False
        edge = max(other.right for other in (*block[-3:], line))
        return (runs_on and _is_long(last)) or _is_full(last, line, edge)
    # A new column or page, or else a new cell or row.
    if ended or not _is_long(last) or line.baseline < last.baseline:
        return False
    edge = max(other.right for other in block[-3:])
    return runs_on or (len(block) > 1 and _is_full(last, line, edge))


def _is_long(line: Line) -> bool:
    return line.right - line.left > 12 * line.size


def _is_full(line: Line, following: Line, edge: float) -> bool:
    """Whether the line ends because the next word had no room."""
    word = next(_FIRST_WORD.finditer(following.text))[0]
    width = (following.right - following.left) * (len(word) + 1) / len(following.text)
    return line.right + width + line.size > edge


def _text(block: list[Line], typed: bool) -> str:
    runs = [
        (code and not typed, text + "\n" * (index == len(line.runs)))
        for line in block
        for index, (code, text) in enumerate(line.runs, 1)
    ]
    if all(code for code, _ in runs) or _LEADER.search(block[-1].text):
        return ""
    text = "".join(
        (inline_code if code else str)("".join(text for _, text in run))
        for code, run in groupby(runs, lambda run: run[0])
    )
    bullet = _BULLET.match(block[0].text) and _BULLET.match(text) or _NUMBERED.match(text)
    return text[bullet.end() if bullet else 0 :].replace("\xad\n", "")


def _mend(first: str, second: str, words: set[str]) -> str:
    """A hyphen at the end of a line stays if the document's other words show that it belongs."""
    whole, compound = first + second, f"{first}-{second}"
    if whole.lower() in words:
        return whole
    are_words = all(len(half) > 2 and half.lower() in words for half in (first, second))
    is_name = second[0].isupper() != first[-1].isupper()
    return compound if compound.lower() in words or are_words or is_name else whole
