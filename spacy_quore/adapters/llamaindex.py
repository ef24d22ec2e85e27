"""A LlamaIndex graph extractor."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language

from ..formats.extras import needs_extra
from ..formats.graph import Edge, Node
from ..formats.pieces import Document
from .common import checked_pipeline, extract_graphs

with needs_extra("llamaindex", "llama-index-core"):
    from llama_index.core.bridge.pydantic import Field
    from llama_index.core.graph_stores import types
    from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent


class QuorePathExtractor(TransformComponent):
    """One of a `PropertyGraphIndex`'s `kg_extractors`."""

    nlp: Language = Field(exclude=True)

    def __init__(self, nlp: Language | None = None) -> None:
        super().__init__(nlp=checked_pipeline(nlp))  # type: ignore[call-arg]

    @classmethod
    def class_name(cls) -> str:
        return "QuorePathExtractor"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        graphs = extract_graphs(self.nlp, [_chunk(node) for node in nodes])
        for node, graph in zip(nodes, graphs, strict=True):
            _attach(node.metadata, *graph)
        return nodes

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        return await asyncio.to_thread(self, nodes)


def _chunk(node: BaseNode) -> Document:
    text, start = node.get_content(MetadataMode.NONE), getattr(node, "start_char_idx", None)
    if node.ref_doc_id is None or start is None:
        return Document(node.node_id, text, 0)
    return Document(node.ref_doc_id, text, start)


def _attach(metadata: dict[str, Any], nodes: Iterable[Node], edges: list[Edge]) -> None:
    """Add to what other extractors found. Like theirs, each part gets the chunk's metadata."""
    entities = metadata.pop(types.KG_NODES_KEY, [])
    relations = metadata.pop(types.KG_RELATIONS_KEY, [])
    # The synonym retriever looks names up with a capital first letter.
    ends = {
        node.id: types.EntityNode(
            name=node.id[:1].upper() + node.id[1:],
            label=node.type.lower(),
            properties=metadata | {"mention": node.name},
        )
        for node in nodes
    }
    found = [
        types.Relation(
            label=edge.type,
            source_id=ends[edge.subject_id].id,
            target_id=ends[edge.object_id].id,
            properties=metadata | edge.properties,
        )
        for edge in edges
    ]
    metadata[types.KG_NODES_KEY] = [*entities, *ends.values()]
    metadata[types.KG_RELATIONS_KEY] = [*relations, *found]
