"""The pipeline that a command runs."""

from typing import Annotated

import spacy
import typer
from spacy.language import Language
from thinc.api import set_gpu_allocator

from ..pipes.base import RelationPipe

Model = Annotated[
    str | None,
    typer.Option(help="A pipeline's name or folder. If it has neither pipe, both are added."),
]
Gpu = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


def load_pipeline(model: str | None, lang: str = "en") -> Language:
    try:
        nlp = spacy.blank(lang) if model is None else spacy.load(model)
    except ImportError as error:
        raise ValueError(f"spaCy cannot load the language {lang!r}. {error}") from error
    if not relation_pipes(nlp):
        nlp.add_pipe("quore_relation")
        nlp.add_pipe("implicit_tuple")
    return nlp


def relation_pipes(nlp: Language) -> list[RelationPipe]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        set_gpu_allocator("pytorch")
        spacy.require_gpu(gpu_id)
