"""A LangChain graph transformer."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language

from ..formats import graph, pieces
from ..formats.extras import needs_extra
from .common import checked_pipeline, extract_graphs

with needs_extra("langchain", "langchain-neo4j"):
    from langchain_core.documents import Document
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship


class QuoreGraphTransformer:
    """Takes the place of `LLMGraphTransformer`, and so accepts a `config`, which it ignores."""

    def __init__(self, nlp: Language | None = None) -> None:
        self.nlp = checked_pipeline(nlp)

    def convert_to_graph_documents(
        self, documents: Sequence[Document], config: Any = None
    ) -> list[GraphDocument]:
        documents = list(documents)
        graphs = extract_graphs(self.nlp, [_chunk(document) for document in documents])
        return [
            _graph_document(document, nodes, edges)
            for document, (nodes, edges) in zip(documents, graphs, strict=True)
        ]

    async def aconvert_to_graph_documents(
        self, documents: Sequence[Document], config: Any = None
    ) -> list[GraphDocument]:
        return await asyncio.to_thread(self.convert_to_graph_documents, documents)

    def process_response(self, document: Document, config: Any = None) -> GraphDocument:
        return self.convert_to_graph_documents([document])[0]


def _chunk(document: Document) -> pieces.Document:
    name = document.metadata.get("source", document.id or "")
    # A splitter gives -1 for a chunk that it cannot place.
    start = max(document.metadata.get("start_index") or 0, 0)
    return pieces.Document(str(name), document.page_content, start)


def _graph_document(
    document: Document, nodes: Iterable[graph.Node], edges: list[graph.Edge]
) -> GraphDocument:
    # Ids are capitalised as LangChain's own transformer does it, so that both fill one graph.
    ends = {
        node.id: Node(
            id=" ".join(word[:1].upper() + word[1:] for word in node.id.split()),
            type=node.type,
            properties={"name": node.name},
        )
        for node in nodes
    }
    relationships = [
        Relationship(
            source=ends[edge.subject_id],
            target=ends[edge.object_id],
            type=edge.type,
            properties=edge.properties,
        )
        for edge in edges
    ]
    return GraphDocument(nodes=list(ends.values()), relationships=relationships, source=document)
