"""Scores as one table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, cast

import srsly
import typer
from wasabi import msg

Scores = dict[str, dict[str, float]]

_HEADER = ("Data", "Measure", "Score", "P", "R", "95% interval")
_LABELS = {
    "explicit_f": "explicit F1",
    "whole_f": "whole tuples F1",
    "negated_f": "negated F1",
    "uncertain_f": "uncertain F1",
    "source_f": "source F1",
    "implicit_f": "implicit F1",
    "explicit_ece": "explicit ECE",
    "implicit_ece": "implicit ECE",
    "query_token_f": "query() F1",
    "query_multi_span_f": "query() F1, multi-span",
    "query_none_rate": "query() none rate",
    "all_right": "sentences all right",
    "f": "F1",
    "best_f": "best F1",
    "exact_f": "exact F1",
    "auc": "AUC",
}


def report_scores(
    path: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `evaluate`.")],
) -> None:
    """Print saved scores as a table."""
    scores = srsly.read_json(path)
    if not isinstance(scores, dict) or not all(
        isinstance(row, dict) and all(isinstance(value, int | float) for value in row.values())
        for row in scores.values()
    ):
        raise ValueError(f"{path} holds no scores. Write them with `evaluate --output`.")
    report(cast(Scores, scores), None)


def report(scores: Scores, output: Path | None, *, quiet: bool = False) -> None:
    scores = {name: {k: round(v, 4) for k, v in row.items()} for name, row in scores.items()}
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(output, scores)
    if not quiet:
        rows = [
            ["" if index else name, *cells]
            for name, row in scores.items()
            for index, cells in enumerate(_measures(row))
        ]
        aligns = ("l", "l", "r", "r", "r", "l")
        msg.table(rows, header=_HEADER, divider=True, aligns=aligns, spacing=2, max_col=60)


def _measures(row: dict[str, float]) -> Iterator[list[str]]:
    """A line for each measure, with its precision, recall and interval beside it."""
    for key, value in row.items():
        if key.rpartition("_")[2] in ("p", "r", "low", "high"):
            continue
        beside = (row.get(key[:-1] + end) if key.endswith("f") else None for end in "pr")
        interval = (_figure(row[name]) for name in (f"{key}_low", f"{key}_high") if name in row)
        label = _LABELS.get(key, key.replace("_", " "))
        yield [label, *map(_figure, (value, *beside)), " to ".join(interval)]


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
