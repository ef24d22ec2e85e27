"""BenchIE's scorer (Gashteovski et al., 2022): a triple must be an exact wording of a fact."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product

from .extraction import Extraction, Score

Wording = tuple[str, str, str]  # Subject, relation and object; [bracketed] words are optional.
Fact = Sequence[Wording]

_OPTIONAL = re.compile(r"\[([^\]]*)\]")


def score_benchie(gold: Mapping[str, Sequence[Fact]], predicted: Iterable[Extraction]) -> Score:
    """Score predictions against each sentence's facts, whatever their confidence.

    A second hit on a fact neither gains nor costs. Arguments after the second join the object.
    A prediction counts only if its sentence is a key of `gold`, character for character.
    """
    hits: set[tuple[str, int]] = set()
    misses = 0
    for extraction in predicted:
        if extraction.sentence not in gold:
            continue
        slots = [tuple(slot.split()) for slot in extraction.triple]
        for index, fact in enumerate(gold[extraction.sentence]):
            if any(_fits(slots, wording) for wording in fact):
                hits.add((extraction.sentence, index))
                break
        else:
            misses += 1
    if not hits:
        return Score(0.0, 0.0)
    return Score(len(hits) / (len(hits) + misses), len(hits) / sum(map(len, gold.values())))


def _fits(slots: list[tuple[str, ...]], wording: Wording) -> bool:
    return all(slot in _expand(pattern) for slot, pattern in zip(slots, wording, strict=True))


@lru_cache(maxsize=4096)
def _expand(pattern: str) -> frozenset[tuple[str, ...]]:
    """Every run of words that a slot allows."""
    # Splitting on a group leaves the optional stretches at the odd positions.
    parts = _OPTIONAL.split(pattern)
    choices = [(part, "") if index % 2 else (part,) for index, part in enumerate(parts)]
    return frozenset(tuple("".join(chosen).split()) for chosen in product(*choices))
