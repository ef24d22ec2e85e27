"""RDF in Turtle: every edge is described as an `rdf:Statement`, and only plain facts are stated."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO
from urllib.parse import quote

import rdflib
from rdflib import RDF, RDFS, XSD, Literal, Namespace, URIRef

from ..graph import Graph
from ..results import Result

TERMS = Namespace("urn:spacy-quore:term:")
_PREFIXES = {"quore": TERMS, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}

Description = tuple[URIRef, dict[URIRef, URIRef | Literal]]


def write_turtle(results: Iterable[Result], file: BinaryIO) -> None:
    """Term by term, as rdflib's serializer holds the whole graph in memory and rounds doubles."""
    names = rdflib.Graph(bind_namespaces="none").namespace_manager
    for prefix, namespace in _PREFIXES.items():
        names.bind(prefix, str(namespace))
        file.write(f"@prefix {prefix}: <{namespace}> .\n".encode())
    for subject, properties in _describe(results):
        pairs = (f"{name.n3(names)} {value.n3(names)}" for name, value in properties.items())
        file.write(("\n" + subject.n3() + " " + " ;\n    ".join(pairs) + " .\n").encode())


def _describe(results: Iterable[Result]) -> Iterator[Description]:
    graph = Graph()
    for edge in graph.read(results):
        subject, object_ = _iri("node", edge.subject_id), _iri("node", edge.object_id)
        predicate = _iri("relation", edge.type.lower())
        if edge.asserted:
            yield subject, {predicate: object_}
        yield (
            _iri("edge", edge.id),
            {
                RDF.type: RDF.Statement,
                RDF.subject: subject,
                RDF.predicate: predicate,
                RDF.object: object_,
                **{TERMS[name]: Literal(value) for name, value in edge.properties.items()},
            },
        )
    for node in graph.nodes.values():
        yield _iri("node", node.id), {RDF.type: TERMS[node.type], RDFS.label: Literal(node.name)}


def _iri(kind: str, name: str) -> URIRef:
    return URIRef(f"urn:spacy-quore:{kind}:{quote(name, safe='')}")
