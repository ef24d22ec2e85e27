"""The sizes of the workflow `all`, and the command that trains at one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from spacy.cli.train import train as train_pipeline

from .pipelines import Gpu


class Size(StrEnum):
    tiny = "tiny"
    full = "full"


SizeOption = Annotated[
    Size, typer.Option(help="tiny uses only the labelled rows that hold their own text.")
]

_OVERRIDES: dict[Size, dict[str, float]] = {
    Size.tiny: {
        "training.max_steps": 100,
        "training.eval_frequency": 100,
        "training.optimizer.learn_rate.initial_rate": 0.002,
        "training.optimizer.learn_rate.warmup_steps": 10,
        "components.tok2vec.model.learn_rate_scale": 0.15,
    },
    Size.full: {},
}


def train(
    corpus: Annotated[Path, typer.Argument(exists=True, help="Gold Docs to train on.")],
    dev: Annotated[Path, typer.Argument(exists=True, help="Gold Docs that choose the checkpoint.")],
    output: Annotated[Path, typer.Argument(file_okay=False, help="Gets model-best.")],
    config: Annotated[Path, typer.Option(exists=True, dir_okay=False)] = Path(
        "configs/en_joint.cfg"
    ),
    size: Annotated[Size, typer.Option(help="tiny has a short, steep schedule.")] = Size.full,
    gpu_id: Gpu = -1,
) -> None:
    """Run `spacy train` with the schedule of a size."""
    paths = {"paths.train": str(corpus), "paths.dev": str(dev)}
    train_pipeline(config, output, use_gpu=gpu_id, overrides={**paths, **_OVERRIDES[size]})
