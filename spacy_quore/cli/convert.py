"""The `convert` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from .. import storage
from ..corpora.annotations.files import read_annotations
from ..formats.writers.targets import open_target
from .messages import say
from .pipelines import load_pipeline


def convert(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Our JSON lines, or relation exports of Label Studio, Prodigy or doccano.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The .spacy file to write.")
    ],
    lang: Annotated[str, typer.Option(help="The language of the texts.")] = "en",
) -> None:
    """Turn labelled relations into training data, and name what cannot be used."""
    if output.suffix != ".spacy":
        raise ValueError(f"--output must end in .spacy, as `spacy train` expects; got {output}.")
    if output.exists() and any(map(output.samefile, files)):
        raise ValueError(f"{output} is an input. Choose another --output.")
    docs = read_gold(files, load_pipeline(None, lang))
    output.parent.mkdir(parents=True, exist_ok=True)
    with open_target(output) as file:
        file.write(DocBin(store_user_data=True, docs=docs).to_bytes())
    typer.echo(f"Wrote {output}")


def read_gold(files: Sequence[Path], nlp: Language) -> list[Doc]:
    """Says what each file gave, and what it did not."""
    docs = []
    for path in files:
        found = read_annotations(path, nlp)
        for problem in (*found.lost_records, *found.lost_relations):
            say("Left out", f"{problem.rstrip('.')}.")
        for other in found.passed_over:
            say("Left out", f"{other} gives way to the ground truth, or to a later one.")
        relations = sum(len(storage.read(doc)) for doc in found.docs)
        typer.echo(
            f"{path}: texts {len(found.docs):,}, relations {relations:,}; left out: "
            f"records {len(found.lost_records):,}, relations {len(found.lost_relations):,}"
        )
        docs += found.docs
    if not any(map(storage.read, docs)):
        raise ValueError(f"There is no usable relation in {', '.join(map(str, files))}.")
    return docs
