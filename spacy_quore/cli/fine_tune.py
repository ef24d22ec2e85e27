"""The `fine-tune` command."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm
from wasabi import table

from ..fine_tuning.scores import score_gold
from ..fine_tuning.training import STEPS, fine_tuned
from .convert import read_gold
from .messages import plain_warnings
from .pipelines import Gpu, load_pipeline, use_gpu

_LABELS = "a .spacy file, or any file that `convert` reads."
_PIPELINE_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab"}
_PIPES = {"quore_relation", "implicit_tuple"}


def fine_tune(
    train: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help=f"Labels to learn: {_LABELS}")
    ],
    output: Annotated[Path, typer.Argument(file_okay=False, help="The pipeline's folder.")],
    dev: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help=f"Labels to score on: {_LABELS}"),
    ] = None,
    lang: Annotated[str, typer.Option(help="The bundled model's language: en or zh.")] = "en",
    steps: Annotated[int, typer.Option(min=1, help="Each learns 16 of your sentences.")] = STEPS,
    gpu_id: Gpu = -1,
) -> None:
    """Adapt the bundled model to your labels. The result opens with spacy.load and --model."""
    use_gpu(gpu_id)
    with plain_warnings(), _new_pipeline(output) as folder:
        bundled = load_pipeline(None, lang)
        docs = read_gold([train], bundled)
        held_out = read_gold([dev], bundled) if dev else []
        with tqdm(total=steps, unit="step", disable=None, leave=False) as bar:
            tuned = fine_tuned(bundled, docs, steps=steps, on_step=bar.update)
        tuned.to_disk(folder)
    typer.echo(f"Wrote {output}")
    if held_out:
        with plain_warnings():
            before, after = (score_gold(nlp, held_out) for nlp in (bundled, tuned))
        rows = [(kind, f"{before[kind].fscore:.3f}", f"{after[kind].fscore:.3f}") for kind in after]
        typer.echo(table(rows, header=("F1 on --dev", "Bundled", "Tuned"), divider=True))


@contextmanager
def _new_pipeline(output: Path) -> Iterator[Path]:
    """A folder that takes the place of `output` if the block succeeds."""
    output = output.resolve()
    held = {path.name for path in output.iterdir()} if output.exists() else set()
    if held and held != _PIPELINE_FILES | _PIPES:
        raise ValueError(
            f"{output} is not empty, and holds more or less than a tuned pipeline. "
            "Choose a new folder."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".spacy-quore-", dir=output.parent) as folder:
        yield Path(folder, "new")
        if output.exists():
            output.rename(Path(folder, "old"))
        Path(folder, "new").rename(output)
