"""A node file and a relationship file for `neo4j-admin database import`."""

import codecs
import csv
from collections.abc import Iterable
from typing import Any, BinaryIO

from ..graph import COLUMNS, Graph
from ..results import Result

_ROLES = {"subject_id": ":START_ID", "object_id": ":END_ID", "type": ":TYPE"}
_FIELD_TYPES: dict[Any, str] = {
    bool: ":boolean",
    float: ":double",
    int: ":long",
    int | None: ":long",
}


def write_neo4j(results: Iterable[Result], node_file: BinaryIO, edge_file: BinaryIO) -> None:
    nodes, edges = (csv.writer(codecs.getwriter("utf-8")(file)) for file in (node_file, edge_file))
    graph = Graph()
    edges.writerow(
        _ROLES.get(name, name + _FIELD_TYPES.get(kind, "")) for name, kind in COLUMNS.items()
    )
    for edge in graph.read(results):
        edges.writerow(_field(getattr(edge, name)) for name in COLUMNS)
    nodes.writerow(["id:ID", "name", "pointer:boolean", ":LABEL"])
    for node in graph.nodes.values():
        nodes.writerow(map(_field, (node.id, node.name, node.pointer, node.type)))


def _field(value: Any) -> Any:
    """The importer knows only a lower-case `true`, and by default refuses a line break."""
    if isinstance(value, bool):
        return str(value).lower()
    return value.replace("\n", " ") if isinstance(value, str) else value
