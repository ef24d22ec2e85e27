"""What the adapters share: the pipeline, and a graph for each text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from threading import Lock

import spacy
from spacy.language import Language

from ..formats.extraction import extract
from ..formats.graph import Edge, Graph, Node
from ..formats.pieces import Document

# Frameworks call from several threads, and the pipes share caches.
_running = Lock()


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
    extract(nlp, [])  # Refuses a pipeline that finds no relations.
    return nlp


def extract_graphs(
    nlp: Language, chunks: list[Document]
) -> list[tuple[Iterable[Node], list[Edge]]]:
    # A document's chunks share its id, so they travel under their numbers.
    numbered = (replace(chunk, id=str(number)) for number, chunk in enumerate(chunks))
    graphs: list[tuple[Iterable[Node], list[Edge]]] = []
    with _running:
        for number, pieces in groupby(extract(nlp, numbered), key=lambda piece: piece.document):
            graph = Graph()
            edges = graph.read(replace(piece, document=chunks[int(number)].id) for piece in pieces)
            graphs.append((graph.nodes.values(), list(edges)))
    return graphs
