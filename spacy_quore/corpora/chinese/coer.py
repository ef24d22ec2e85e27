"""COER (Jia et al., 2018): its own XML, and the JSON lines that others made of it.

The third JSON form, with a tag for each character, is read by `tags.read_tagged`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import srsly

from ...queries import Context
from ..files import expecting
from .contexts import fact, joined, merge
from .locate import closest, occurrences

_MOST_PIECES = 3  # A slot before, between and after the two arguments.

# The sentence, its two arguments, and the ways to cut the relation into pieces, best first.
_Triple = tuple[str, str, str, Iterable[list[str]]]


def read_coer(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read COER's XML, where each `mention` is a piece of the relation."""
    with expecting("COER's XML", path):
        yield from merge(_located(_xml_triples(path), dropped), dropped)


def _xml_triples(path: Path) -> Iterator[_Triple]:
    for _, element in ElementTree.iterparse(path):
        if element.tag == "relation":
            yield (
                element.findtext("origin_text", "").lstrip("\ufeff"),
                element.findtext("entity_pair/argument[1]", ""),
                element.findtext("entity_pair/argument[2]", ""),
                [[mention.text for mention in element.iter("mention") if mention.text]],
            )
            element.clear()


def read_multi_triple(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read `text` and `sro_list`. A relation is taken in as few pieces as will find it."""
    with expecting("JSON lines of `text` and `sro_list`", path):
        triples = (
            (row["text"], triple["subject"], triple["object"], _cuts(triple["relation"]))
            for row in srsly.read_jsonl(path)
            for triple in row["sro_list"]
        )
        yield from merge(_located(triples, dropped), dropped)


def _cuts(relation: str) -> Iterator[list[str]]:
    for count in range(_MOST_PIECES):
        for cuts in combinations(range(1, len(relation)), count):
            yield [relation[start:end] for start, end in pairwise((0, *cuts, len(relation)))]


def _located(triples: Iterable[_Triple], dropped: Counter[str]) -> Iterator[Context]:
    for text, subject, target, cuts in triples:
        subjects, targets = occurrences(text, subject), occurrences(text, target)
        placings = (
            closest([subjects, *(occurrences(text, piece) for piece in pieces), targets])
            for pieces in cuts
            if pieces
        )
        if not subjects or not targets:
            dropped["argument not in the text"] += 1
        elif not closest([subjects, targets]):
            dropped["parts overlap"] += 1
        elif found := next(filter(None, placings), None):
            yield fact(text, [found[0], found[-1]], found[1:-1])
        else:
            dropped["relation not in the text"] += 1


def read_indexed(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read `token` with the character indices `e1`, `e2` and `pred`, which may have gaps."""
    with expecting("JSON lines of `token` and character indices", path):
        yield from merge(_indexed_facts(path, dropped), dropped)


def _indexed_facts(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    for row in srsly.read_jsonl(path):
        text, parts = row["token"], [row["e1"], row["e2"], row["pred"]]
        subject, target, relation = (joined((i, i + 1) for i in part) for part in parts)
        if len(subject) != 1 or len(target) != 1:
            dropped["argument is not one span"] += 1
        elif not relation:
            dropped["relation not in the text"] += 1
        elif not all(0 <= index < len(text) for part in parts for index in part):
            dropped["index outside the text"] += 1
        else:
            yield fact(text, subject + target, relation)
