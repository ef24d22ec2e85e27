"""The JSON in which the paper's authors released their corpora."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly

from ...queries import Context, GoldQuery, Offsets
from ..files import expecting
from .contexts import NOT_A_SPAN
from .placing import occurrences, place, single_spaced, stretches


def read_quore_json(path: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Queries keep their ids and the order of their arguments."""
    with expecting("QuORE's JSON", path):
        for entry in srsly.read_json(path).values():
            context = _context(entry, dropped)
            if context.queries:
                yield context


def _context(entry: dict[str, Any], dropped: Counter[str]) -> Context:
    text = single_spaced(entry["passage"])
    choices = [_places(text, argument) for argument in entry["args"]]
    answers: dict[int, list[Offsets]] = {}
    pairs = entry["qa_pairs"]
    # An argument has one place in a context, and a query with an answer knows best which.
    for number, pair in sorted(enumerate(pairs), key=lambda item: not item[1]["answer"]["spans"]):
        asked = pair["arg_pair"]
        parts = [choices[index] for index in asked]
        parts += [_places(text, span) for span in pair["answer"]["spans"]]
        if not all(parts):
            dropped[NOT_A_SPAN] += 1
            continue
        placed = place(parts)
        for index, span in zip(asked, placed, strict=False):
            choices[index] = [span]
        answers[number] = sorted(placed[len(asked) :])
    queries = [
        GoldQuery(
            pairs[number]["query_id"],
            tuple(choices[index][0] for index in pairs[number]["arg_pair"]),
            tuple(spans),
        )
        for number, spans in sorted(answers.items())
    ]
    arguments = place([places for places in choices if places]) if queries else []
    return Context(text, tuple(arguments), tuple(queries))


def _places(text: str, part: str) -> list[Offsets]:
    # LSOIE cuts the predicate out of an argument that surrounds it.
    return occurrences(text, part, inside_words=True) or stretches(text, part)
