"""The QuORE paper's metrics: means over queries, each scored on its relation's tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, cast

import srsly
from spacy.tokens import Doc

from ..characters import split
from ..queries import Context

MEASURES = ("f", "p", "r", "em")
# The authors' names for our fields and heads.
_AUTHORS: dict[Any, str] = {
    "rel_id": "query_id",
    "musst_pred": "spans",
    "predicted_ability": "head",
    "passage_span_extraction": "sse",
    "multiple_spans": "qasl",
}


class Prediction(NamedTuple):
    query_id: str
    spans: Sequence[str]  # Empty for "none".
    gold: Sequence[str]
    head: str | None = None


def read_predictions(path: Path, gold: Iterable[Doc]) -> list[Prediction]:
    """JSON lines of ours, or as the paper's authors released theirs. None may be missing."""
    lines = (cast(dict, line) for line in srsly.read_jsonl(path))
    rows = [{_AUTHORS.get(key, key): value for key, value in line.items()} for line in lines]
    answers = {row["query_id"]: row for row in rows if {"query_id", "spans"} <= row.keys()}
    predictions = []
    for context in filter(None, map(Context.from_doc, gold)):
        for query in context.queries:
            if query.id not in answers:
                raise ValueError(f"{path} has no line with `spans` for the `query_id` {query.id}.")
            spans, head = answers[query.id]["spans"], answers[query.id].get("head")
            right = [context.text[start:end] for start, end in query.spans]
            predictions.append(Prediction(query.id, spans, right, _AUTHORS.get(head, head)))
    return predictions


def measure(prediction: Prediction) -> dict[str, float]:
    """If either side is "none", all four are 1 when both are, and otherwise 0."""
    ours, theirs = split(" ".join(prediction.spans), " ".join(prediction.gold))
    if not ours or not theirs:
        return dict.fromkeys(MEASURES, float(ours == theirs))
    shared = (Counter(ours) & Counter(theirs)).total()
    return {
        "f": 2 * shared / (len(ours) + len(theirs)),
        "p": shared / len(ours),
        "r": shared / len(theirs),
        "em": float(ours == theirs),
    }


def breakdown(predictions: Iterable[Prediction]) -> dict[str, dict[str, float]]:
    """For all queries, by whether the relation exists, by its number of spans, and by head."""
    groups = defaultdict(list)
    for prediction in predictions:
        count = len(prediction.gold)
        keys = [(0, "all"), (1, "existing" if count else "non-existent")]
        keys += [(2 + count, f"{count} span{'s' * (count > 1)}")] if count else []
        keys += [(2, "multi-span")] if count > 1 else []
        keys += [(999, f"by {prediction.head.upper()}")] if prediction.head else []
        scores = measure(prediction)
        for key in keys:
            groups[key].append(scores)
    return {
        name: {"queries": len(rows)} | {key: fmean(row[key] for row in rows) for key in MEASURES}
        for (_, name), rows in sorted(groups.items())
    }


def score_predictions(predictions: Iterable[Prediction]) -> dict[str, Any]:
    """In the form of spaCy's scores."""
    groups = breakdown(predictions)
    if not groups:
        return {}
    return {f"query_{key}": groups["all"][key] for key in MEASURES} | {"query_per_type": groups}
