"""A NetworkX graph, and GraphML from it."""

from collections.abc import Iterable
from typing import BinaryIO

import networkx

from ..graph import Graph
from ..results import Result


def build_network(results: Iterable[Result]) -> networkx.MultiDiGraph:
    graph, network = Graph(), networkx.MultiDiGraph()
    # Viewers show `label`, and APOC makes it the relationship's type.
    network.add_edges_from(
        (edge.subject_id, edge.object_id, edge.id, edge.properties | {"label": edge.label})
        for edge in graph.read(results)
    )
    network.add_nodes_from(
        (node.id, {"label": node.name, "name": node.name, "pointer": node.pointer})
        for node in graph.nodes.values()
    )
    return network


def write_graphml(results: Iterable[Result], file: BinaryIO) -> None:
    networkx.write_graphml(build_network(results), file, named_key_ids=True)
