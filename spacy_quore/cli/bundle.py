"""The `calibrate` and `bundle` commands."""

from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.training import Corpus
from wasabi import msg

from ..pipes import bundles
from ..pipes.calibration import Calibration
from ..pipes.quore_relation import QuoreRelation
from ..scoring.queries import ask_all, token_f1
from ..scoring.tuples import LEAST_OVERLAP, pair_up, sides
from .pipelines import relation_pipes

Trained = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A trained pipeline.")]
_LEAST_FITTED = 0.05


def calibrate(
    model: Trained,
    dev: Annotated[Path, typer.Argument(exists=True, help="Gold Docs that it was not trained on.")],
    output: Annotated[Path, typer.Argument(file_okay=False, help="The pipeline to write.")],
) -> None:
    """Fit a trained pipeline's scores to the chance that a tuple is right."""
    nlp = spacy.load(model)
    examples = list(Corpus(dev)(nlp))
    for pipe in relation_pipes(nlp):
        # Thresholds are saved with the config, so this one is not.
        pipe.cfg["calibration"], pipe.threshold = {}, _LEAST_FITTED
    list(nlp.pipe(example.predicted for example in examples))
    for pipe in relation_pipes(nlp):
        outcomes: dict[str, list[tuple[float, bool]]] = {"extract": []}
        for predicted, gold in sides(examples, extension=pipe.extension, implicit=pipe.implicit):
            hits = pair_up(predicted, gold)
            outcomes["extract"] += [(r.score, i in hits) for i, r in enumerate(predicted)]
        if isinstance(pipe, QuoreRelation):
            outcomes["answer"] = [
                (answer.score, token_f1(answer, right) >= LEAST_OVERLAP)
                for answer, right in ask_all(pipe.query, (e.reference for e in examples))
                if answer
            ]
        pipe.cfg["calibration"] = {task: list(Calibration.fit(o)) for task, o in outcomes.items()}
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    msg.good(f"Wrote the calibrated pipeline to {output}")


def bundle(
    model: Trained,
    output: Annotated[Path, typer.Argument(file_okay=False, help="The bundle's folder.")],
) -> None:
    """Store a pipeline's weights as int8, in the form that the package ships."""
    pipes = relation_pipes(spacy.load(model))
    bundles.save(pipes, output)
    bundles.save_graphs(pipes, output)
    msg.good(f"Wrote the bundle to {output}")
