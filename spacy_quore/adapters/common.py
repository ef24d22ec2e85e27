"""What the adapters share: the pipeline, and a graph for each text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import NamedTuple

import spacy
from spacy.language import Language

from .. import storage
from ..formats.graph import Edge, Graph, Node
from ..formats.results import Result
from ..pipes.base import RelationPipe

# Frameworks call from several threads, and the pipes share caches.
_running = Lock()


class Chunk(NamedTuple):
    """A text that starts at `start_char` of its document."""

    document: str
    text: str
    start_char: int


@contextmanager
def needs_extra(extra: str, package: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'This adapter needs {package}. Run pip install {package}, or pip install ".[{extra}]" '
            "in a clone of spacy-quore.",
            name=error.name,
        ) from error


def checked_pipeline(nlp: Language | None) -> Language:
    """For None, both pipes with the bundled English weights."""
    if nlp is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("quore_relation")
        nlp.add_pipe("implicit_tuple")
    if not any(isinstance(pipe, RelationPipe) for _, pipe in nlp.pipeline):
        raise ValueError(
            f"The pipeline finds no relations: it has only {nlp.pipe_names}. "
            'Call nlp.add_pipe("quore_relation") first.'
        )
    return nlp


def extract_graphs(nlp: Language, chunks: list[Chunk]) -> list[tuple[Iterable[Node], list[Edge]]]:
    graphs: list[tuple[Iterable[Node], list[Edge]]] = []
    with _running:
        for chunk, doc in zip(chunks, nlp.pipe(chunk.text for chunk in chunks), strict=True):
            result = Result(chunk.document, doc, storage.read_all(doc, nlp), chunk.start_char)
            graph = Graph()
            edges = list(graph.read([result]))
            graphs.append((graph.nodes.values(), edges))
    return graphs
