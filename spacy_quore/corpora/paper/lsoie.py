"""LSOIE (Solawetz and Larson, 2021): its CoNLL release, and the tables made from that."""

from ast import literal_eval
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from ...queries import Context
from ..files import expecting, read_rows
from .contexts import NOT_A_SPAN, VerbTuple, to_contexts
from .placing import occurrences, place, single_spaced, word_offsets


def read_lsoie_conll(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """A block of lines for each tuple, with the word in column two and its tag in the last."""
    with expecting("LSOIE's CoNLL", path), path.open(encoding="utf-8") as lines:
        blocks = (block for blank, block in groupby(lines, str.isspace) if not blank)
        tables = ([line.rstrip().split("\t") for line in block] for block in blocks)
        yield from to_contexts(map(_from_tags, tables), path.stem, dropped)


def read_lsoie_indexed(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Lines of sentence, predicate and arguments, with each part as `('text', [word indices])`."""
    with expecting("a table of LSOIE tuples with word indices", path):
        outcomes = (
            _from_indices(sentence.split(" "), [literal_eval(part)[1] for part in parts])
            for sentence, *parts in read_rows(path, columns=2)
        )
        yield from to_contexts(outcomes, path.stem, dropped)


def read_lsoie_strings(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Lines of sentence, predicate and arguments, as plain strings."""
    with expecting("a table of LSOIE tuples", path):
        outcomes = (_from_strings(*row) for row in read_rows(path, columns=2))
        yield from to_contexts(outcomes, path.stem, dropped)


def _from_tags(rows: list[list[str]]) -> VerbTuple | str:
    rows = [row for row in rows if row[0] != "word_id"]  # The header.
    parts = defaultdict(list)
    for index, row in enumerate(rows):
        if row[-1] != "O":
            role, _ = row[-1].split("-")
            parts[role].append(index)
    predicate = parts.pop("P", [])
    return _from_indices([row[1] for row in rows], [predicate, *parts.values()])


def _from_indices(words: list[str], parts: Sequence[list[int]]) -> VerbTuple | str:
    if not all(part and part == list(range(part[0], part[-1] + 1)) for part in parts):
        return NOT_A_SPAN
    text = " ".join(words)
    (start, end), *arguments = word_offsets(words, [(part[0], part[-1] + 1) for part in parts])
    # Where a sentence repeats a verb, LSOIE puts all of that verb's tuples on one of its places.
    places = occurrences(text, text[start:end]) or [(start, end)]
    predicate = place([places, *([argument] for argument in arguments)])[0]
    return VerbTuple(text, predicate, arguments)


def _from_strings(sentence: str, predicate: str, *arguments: str) -> VerbTuple | str:
    text = single_spaced(sentence)
    # The auxiliary of "can changed" is from a QA-SRL question, and not in the sentence.
    verb = occurrences(text, predicate) or occurrences(text, predicate.rpartition(" ")[2])
    choices = [verb, *(occurrences(text, part) for part in dict.fromkeys(arguments) if part)]
    if not all(choices):
        return NOT_A_SPAN
    relation, *placed = place(choices)
    return VerbTuple(text, relation, placed)
