"""The report: a page that holds its own styles, scripts and data."""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from string import Template
from typing import Any, BinaryIO

from ..graph import Graph
from ..pieces import pieces
from ..results import Result
from .assets import read_assets
from .passages import Passage, kinds, passages, reading

_STYLES = ("tuples.css", "report.css")
_SCRIPTS = (
    "elements.js",
    "links.js",
    "layout.js",
    "labels.js",
    "graph.js",
    "table.js",
    "text.js",
    "report.js",
)
# Text without relations is cut this fine, so that the page can show a little at a time.
_PLAIN_LENGTH = 2_000


def write_report(results: Iterable[Result], file: BinaryIO) -> None:
    """Results pass through as data for the page's script. Only the nodes are kept."""
    style, script = read_assets(*_STYLES), read_assets(*_SCRIPTS)
    page = Template(read_assets("report.html")).safe_substitute(
        style=style, script=script, style_hash=_hash(style), script_hash=_hash(script)
    )
    head, tail = page.split("$data")
    graph = Graph()
    node_numbers: dict[str, int] = defaultdict(count().__next__)
    file.write(head.encode() + b'{"pieces":[')
    for number, result in enumerate(results):
        file.write(b"," * bool(number) + _json(_piece(result, graph, node_numbers)))
    names = [" ".join(graph.nodes[id].name.split()) for id in node_numbers]
    file.write(b'],"nodes":' + _json(names) + b"}" + tail.encode())


def _piece(result: Result, graph: Graph, node_numbers: dict[str, int]) -> dict[str, Any]:
    text, found = result.doc.text, passages(result)
    in_order = [relation for passage in found for relation in passage.relations]
    edges = (
        (node_numbers[edge.subject_id], edge.relation, node_numbers[edge.object_id])
        for edge in graph.read([replace(result, relations=in_order)])
    )
    return {
        "document": result.document,
        "start": result.start_char,
        "language": result.doc.lang_,
        "passages": [data for passage in found for data in _passage(passage, text, edges)],
    }


def _passage(
    passage: Passage, text: str, edges: Iterator[tuple[int, str, int]]
) -> Iterator[dict[str, Any]]:
    if not passage.relations:
        for piece in pieces("", [text[passage.start : passage.end]], length=_PLAIN_LENGTH):
            yield {"runs": [(piece.text, [])], "tuples": []}
        return
    tuples = [
        {
            "fields": reading(relation),
            "kinds": kinds(relation),
            "score": round(float(relation.score), 2),
            "edges": list(islice(edges, len(relation.arguments) - 1)),
        }
        for relation in passage.relations
    ]
    yield {"runs": list(passage.runs(text)), "tuples": tuples}


def _json(data: Any) -> bytes:
    """Without "<", nothing in it can end the element that holds it."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode(errors="backslashreplace")


def _hash(text: str) -> str:
    """The page's content security policy lets only our own style and script run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
