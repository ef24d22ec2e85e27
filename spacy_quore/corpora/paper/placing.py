"""Finding a tuple's parts in its context, for the corpora that give strings without offsets."""

from collections.abc import Sequence
from itertools import accumulate, combinations

from ...queries import Offsets

Words = tuple[int, int]  # Word indices; the end is exclusive.


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def word_offsets(words: Sequence[str], spans: Sequence[Words]) -> list[Offsets]:
    """The spans' characters in the words joined by spaces."""
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    return [(starts[start], starts[end] - 1) for start, end in spans]


def occurrences(text: str, part: str, *, inside_words: bool = False) -> list[Offsets]:
    """Where `part` stands as whole words. White space does not have to agree.

    inside_words: Whether a match inside a word will do if there is no other, as Chinese needs.
    """
    if not part.strip():
        return []
    found = _matches(text, part)
    between_spaces = [span for span in found if not _beside(text, span).strip()]
    whole = [span for span in found if not any(map(str.isalnum, _beside(text, span)))]
    return between_spaces or whole or (found if inside_words else [])


def stretches(text: str, part: str) -> list[Offsets]:
    """The shortest stretches of `text` that hold the words of `part` in order, among others."""
    words = [occurrences(text, word, inside_words=True) for word in part.split()]
    found = []
    for start, end in words[0] if words else []:
        for places in words[1:]:
            end = next((stop for begin, stop in places if begin >= end), len(text) + 1)
        if end <= len(text):
            found.append((start, end))
    shortest = min((end - start for start, end in found), default=0)
    return [(start, end) for start, end in found if end - start == shortest]


def place(choices: Sequence[Sequence[Offsets]]) -> list[Offsets]:
    """Choose a place for each part, so that the parts overlap least and then lie closest.

    The parts with the fewest places go first, since trying every combination could take for ever.
    """
    first, *others = sorted(range(len(choices)), key=lambda part: len(choices[part]))
    layouts = []
    for anchor in choices[first]:
        chosen = {first: anchor}
        for part in others:
            chosen[part] = min(choices[part], key=lambda span: _spread([*chosen.values(), span]))
        layouts.append([chosen[part] for part in range(len(choices))])
    return min(layouts, key=_spread)


def _matches(text: str, part: str) -> list[Offsets]:
    kept = [index for index, character in enumerate(text) if not character.isspace()]
    squeezed, wanted = "".join(text.split()), "".join(part.split())
    starts = [index for index in range(len(squeezed)) if squeezed.startswith(wanted, index)]
    found = [(kept[start], kept[start + len(wanted) - 1] + 1) for start in starts]
    return [(start, end) for start, end in found if text[start:end] == part] or found


def _beside(text: str, span: Offsets) -> str:
    return text[max(span[0] - 1, 0) : span[0]] + text[span[1] : span[1] + 1]


def _spread(spans: Sequence[Offsets]) -> tuple[int, int]:
    gaps = [later[0] - earlier[1] for earlier, later in combinations(sorted(spans), 2)]
    return sum(gap < 0 for gap in gaps), sum(max(gap, 0) for gap in gaps)
