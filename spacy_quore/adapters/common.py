"""What the adapters share: the pipeline, and a graph for each text."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from threading import Lock

import spacy
from spacy.language import Language

from ..formats.extraction import check_pipeline, extract
from ..formats.graph import Edge, Graph, Node
from ..formats.pieces import Document

# Frameworks call from several threads, and the pipes share caches.
_running = Lock()


def checked_pipeline(nlp: Language | None) -> Language:
    """For None, both pipes with the bundled English weights."""
    if nlp is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("quore_relation")
        nlp.add_pipe("implicit_tuple")
    check_pipeline(nlp)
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
