"""Gold queries: arguments in a context with their relation, which is how QuORE's corpora come."""

from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

Offsets = tuple[int, int]  # Characters; the end is exclusive.

# In `doc.user_data`. Unlike relations, queries can have no answer, and their parts can overlap.
QUERIES = "quore_queries"


class GoldQuery(NamedTuple):
    id: str
    arguments: tuple[Offsets, ...]
    spans: tuple[Offsets, ...]  # In text order; empty for a non-existent relation.


class Context(NamedTuple):
    text: str
    arguments: tuple[Offsets, ...]  # All that are known, whether or not a query holds them.
    queries: tuple[GoldQuery, ...]

    def to_doc(self, nlp: Language) -> Doc:
        doc = nlp.make_doc(self.text)
        queries = [query._asdict() for query in self.queries]
        doc.user_data[QUERIES] = {"arguments": self.arguments, "queries": queries}
        return doc

    @classmethod
    def from_doc(cls, doc: Doc) -> "Context | None":
        """None if the Doc has no gold queries."""
        stored = doc.user_data.get(QUERIES)
        if stored is None:
            return None
        queries = [
            GoldQuery(query["id"], _tuples(query["arguments"]), _tuples(query["spans"]))
            for query in stored["queries"]
        ]
        return cls(doc.text, _tuples(stored["arguments"]), tuple(queries))


def _tuples(spans: list[list[int]]) -> tuple[Offsets, ...]:
    return tuple((start, end) for start, end in spans)
