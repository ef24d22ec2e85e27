"""Wikidata's properties in our phrases, where two mentions stand so that no verb states them.

A label says that a fact is true, not that the sentence gives it. So each phrase lists the ways in
which it is implied: its subject S, its object O, and all that may stand between them.
"""

import re
from typing import NamedTuple

from ..nn.tuples import Range

# Wiki80 gives names in place of ids.
PROPERTY_IDS = {
    "composer": "P86",
    "constellation": "P59",
    "contains administrative territorial entity": "P150",
    "child": "P40",
    "country": "P17",
    "country of citizenship": "P27",
    "developer": "P178",
    "father": "P22",
    "has part": "P527",
    "headquarters location": "P159",
    "located in the administrative territorial entity": "P131",
    "located on terrain feature": "P706",
    "manufacturer": "P176",
    "member of": "P463",
    "member of political party": "P102",
    "military branch": "P241",
    "military rank": "P410",
    "mother": "P25",
    "mountain range": "P4552",
    "occupation": "P106",
    "owned by": "P127",
    "part of": "P361",
    "position played on team / speciality": "P413",
    "residence": "P551",
    "screenwriter": "P58",
    "sibling": "P3373",
    "spouse": "P26",
    "subsidiary": "P355",
    "voice type": "P412",
}


class Wording(NamedTuple):
    phrase: str  # A pattern's group goes in the braces.
    forward: str  # The properties whose head is the subject.
    backward: str  # Those whose tail is.
    pattern: str


_BELONGS = r"S (?:of|\() O|O (?:'s )?S"
_CREATED = r"S 's O|O (?:, )?by S"
_RELATIVES = "P22 P25 P26 P40 P3373"
_RELATIVE = "(son|daughter|father|mother|wife|husband|brother|sister)"
_WORDINGS = (
    Wording("is in", "P17 P30 P59 P131 P706 P4552", "P150", r"S (?:,|in|, in|\() O|O 's S"),
    Wording("is from", "P19 P27 P551", "", r"S (?:, )?(?:of|from) O"),
    Wording("is based in", "P159", "", r"S (?:in|of) O|O (?:- )?based S"),
    Wording("is part of", "P361 P749", "P355 P527", r"S (?:in|of) O"),
    Wording("is a member of", "P102 P241 P463", "", _BELONGS),
    Wording("works for", "P108", "", _BELONGS),
    Wording("plays for", "P54", "", _BELONGS),
    Wording("is", "P106 P410 P412 P413", "", r"O S"),
    Wording("has nationality", "P27", "", r"O (?:\w{4,}(?:er|or|ist|ian|ent) )?S"),
    Wording("owns", "", "P127", r"S 's O"),
    Wording("makes", "", "P176 P178", rf"{_CREATED}|S O"),
    Wording("wrote", "", "P50 P58 P86", _CREATED),
    Wording("was born in", "P569", "", r"S \( O"),
    Wording("died in", "P570", "", r"S \( (?:\d+ )?(?:[A-Z]\w+ )?(?:\d+ , )?\d+ [-–] O"),
    Wording("happened in", "P585", "", r"S (?:in|of|\() O|O S"),
    Wording("was released in", "P577", "", r"S \( O"),
    Wording(
        "is the {} of",
        _RELATIVES,
        _RELATIVES,
        rf"S [,(] {_RELATIVE} of O|O 's {_RELATIVE} (?:, )?S",
    ),
)
_MAPPED = {name for w in _WORDINGS for name in (*w.forward.split(), *w.backward.split())}
_IGNORED = frozenset({"the", '"', "“", "”"})
_POSSESSIVES = frozenset({"'", "’", "’s"})


def is_mapped(name: str) -> bool:
    return name in _MAPPED


def read_link(
    name: str, words: list[str], head: Range, tail: Range
) -> tuple[str, Range, Range] | None:
    """The phrase, subject and object that the words imply for the property with this id."""
    for wording in _WORDINGS:
        sides = ((wording.forward, head, tail), (wording.backward, tail, head))
        for names, subject, target in sides:
            if name in names.split() and (
                match := re.fullmatch(wording.pattern, _shape(words, subject, target))
            ):
                return wording.phrase.format(*filter(None, match.groups())), subject, target
    return None


def _shape(words: list[str], subject: Range, target: Range) -> str:
    ((_, start), first), ((end, _), last) = sorted([(subject, "S"), (target, "O")])
    between = [word for word in words[start:end] if word.strip() and word not in _IGNORED]
    return " ".join([first, *("'s" if w in _POSSESSIVES else w for w in between), last])
