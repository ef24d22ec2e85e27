"""QA-SRL Bank 2 (FitzGerald et al., 2018) as tuples, by the rules that made LSOIE from it."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, Literal

import srsly

from ...nn.tuples import overlap
from ...queries import Context
from ..files import expecting
from .contexts import AUXILIARIES, VerbTuple, in_lsoie_style, to_contexts
from .placing import Words

Domain = Literal["wiki", "science"]
Question = dict[str, Any]


def read_qasrl(
    path: Path, dropped: Counter[str], *, domain: Domain | None = None
) -> Iterator[Context]:
    """A verb has a tuple for each way to choose one answer to each of its valid questions."""
    with expecting("QA-SRL Bank's JSON lines", path):
        outcomes = (
            outcome
            for row in srsly.read_jsonl(path)
            if domain in (None, "science" if row["sentenceId"].startswith("TQA:") else "wiki")
            for verb in row["verbEntries"].values()
            for outcome in _tuples(row["sentenceTokens"], verb)
        )
        yield from to_contexts(outcomes, f"{path.stem}-{domain or 'all'}", dropped)


def _tuples(words: list[str], verb: dict[str, Any]) -> Iterator[VerbTuple | str]:
    questions = list(filter(_is_valid, verb["questionLabels"].values()))
    roles = _roles(questions)
    if not roles:
        yield "the verb has no valid question"
    elif not all(roles):
        yield "the answers to a question do not agree"
    else:
        predicate = _predicate(words, verb["verbIndex"], questions)
        for arguments in product(*roles):
            yield in_lsoie_style(words, predicate, arguments)


def _is_valid(question: Question) -> bool:
    verdicts = [judgment["isValid"] for judgment in question["answerJudgments"]]
    return bool(verdicts) and 6 * sum(verdicts) >= 5 * len(verdicts)


def _roles(questions: list[Question]) -> list[list[Words]]:
    """Each question's answers. Model-written questions, which LSOIE lacks, must add a new role."""
    roles = [_answers(question) for question in questions if _is_crowd_written(question)]
    for question in questions:
        if not _is_crowd_written(question) and (answers := _answers(question)):
            known = [span for role in roles for span in role]
            if not any(overlap(*pair) for pair in product(answers, known)):
                roles.append(answers)
    return roles


def _is_crowd_written(question: Question) -> bool:
    return any(source.startswith("turk") for source in question["questionSources"])


def _answers(question: Question) -> list[Words]:
    """The spans that no other contains, and that a second one supports."""
    spans = [
        (start, end)
        for judgment in question["answerJudgments"]
        if judgment["isValid"]
        for start, end in judgment["spans"]
    ]
    return [
        span
        for span in dict.fromkeys(spans)
        if not any(other != span and _contains(other, span) for other in spans)
        and sum(_shares_an_end(span, other) for other in spans) > 1
    ]


def _contains(outer: Words, inner: Words) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _shares_an_end(span: Words, other: Words) -> bool:
    """LSOIE's test of overlap: `other` holds the first or the last word of `span`."""
    return other[0] <= span[0] < other[1] or other[0] < span[1] <= other[1]


def _predicate(words: list[str], verb: int, questions: list[Question]) -> Words:
    asked = [question["questionSlots"]["aux"] for question in questions]
    auxiliary = max((word for word in asked if word in AUXILIARIES), key=len, default=None)
    return verb - (verb > 0 and words[verb - 1] == auxiliary), verb + 1
