"""Gold relations, moved from an Example's reference to the tokens that the model will see."""

import warnings
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from spacy.tokens import Doc, Span
from spacy.training import Example

from . import storage
from .nn.tuples import MAX_ARGUMENTS
from .relation import Relation
from .windows import Window

# True in `doc.user_data` when the relations are only some of the true ones.
PARTIAL = "quore_partial"
# In `doc.user_data`, [subject, relation, object] strings that need not be words of the Doc.
STRINGS = "quore_strings"


class Gold:
    """A Doc's gold relations, found by window in time that does not grow with the Doc."""

    def __init__(self, relations: list[Relation]) -> None:
        self.relations = relations
        self._by_subject = defaultdict(list)
        for relation in relations:
            self._by_subject[relation.arguments[0].start].append(relation)

    def within(self, window: Window) -> list[Relation]:
        nearby = (r for token in window.tokens for r in self._by_subject.get(token, ()))
        return [relation for relation in nearby if window.holds(relation.parts)]


def gold_relations(
    example: Example, extension: str, *, max_arguments: int = MAX_ARGUMENTS
) -> list[Relation] | None:
    """None if the reference is not annotated. A span inside a token grows to that token."""
    relations = storage.read_gold(example.reference, extension)
    if relations is None:
        return None
    if example.predicted.text != example.reference.text:
        raise ValueError(
            "An Example's two Docs must have the same text, since relations are aligned by "
            f"character: got {example.predicted.text[:60]!r} and {example.reference.text[:60]!r}."
        )
    fitting = (relation for relation in relations if len(relation.arguments) <= max_arguments)
    moved = [found for relation in fitting if (found := align(relation, example.predicted))]
    if len(moved) < len(relations):
        warnings.warn(
            "Some gold relations are left out of training: their spans are blank or share a "
            f"token, or they have more than {max_arguments} arguments.",
            stacklevel=2,
        )
    return moved


def trimmed(span: Span) -> Span:
    """Without white space tokens at its edges."""
    words = [token.i for token in span if not token.is_space]
    return span.doc[words[0] : words[-1] + 1] if words else span[:0]


def words_at(doc: Doc, offsets: tuple[int, int]) -> Span:
    """The whole tokens that hold these characters."""
    return trimmed(doc.char_span(*offsets, alignment_mode="expand") or doc[:0])


def align(relation: Relation, doc: Doc) -> Relation | None:
    """The relation at the same characters of another Doc, or None if its tokens cannot hold it."""
    moved = {part: words_at(doc, (part.start_char, part.end_char)) for part in relation.parts}
    edges = sorted((moved[s].start, moved[s].end) for s in (*relation.arguments, *relation.spans))
    collide = not relation.implicit and any(a[1] > b[0] for a, b in pairwise(edges))
    if collide or not all(moved.values()):
        return None
    return replace(relation.moved(lambda span: moved.get(span, span)), sentence=doc[:])
