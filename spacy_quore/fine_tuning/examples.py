"""Training examples in which the bundle's own predictions stand in for what is not labelled."""

from collections.abc import Iterator, Sequence
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from .. import storage
from ..characters import span_at
from ..gold import PARTIAL
from ..relation import Relation
from ..scoring.tuples import phrase_words
from ..sentences import sentences


def labelled_examples(docs: Sequence[Doc], bundled: Language) -> list[Example]:
    """One for each sentence, with its gold and with the predictions that gold leaves open.

    Those are all of a kind (explicit or implicit) that the data never labels, and in a partial Doc
    all that gold does not contradict.
    """
    pieces = [piece for doc in docs for piece in _pieces(doc, bundled)]
    gold = [relation for piece in pieces for relation in storage.read(piece)]
    kinds = {relation.implicit for relation in gold}
    labels = {label_of(relation) for relation in gold if relation.implicit}
    for piece, predicted in zip(pieces, bundled.pipe(p.text for p in pieces), strict=True):
        given = storage.read(piece)
        is_partial = piece.user_data.pop(PARTIAL)
        kept = [
            relation.moved(partial(_shifted, piece, 0))
            for relation in storage.read(predicted)
            if relation.implicit not in kinds
            or (is_partial and not _contradicted(relation, given, labels))
        ]
        storage.write(piece, [*given, *kept])
    return [Example(bundled.make_doc(piece.text), piece) for piece in pieces]


def rehearsal_examples(texts: Sequence[str], bundled: Language) -> list[Example]:
    return [Example(bundled.make_doc(doc.text), doc) for doc in bundled.pipe(texts)]


def label_of(relation: Relation) -> tuple[str, ...]:
    return tuple(phrase_words(relation.triples[0][1]))


def _contradicted(guess: Relation, gold: Sequence[Relation], labels: set[tuple[str, ...]]) -> bool:
    """Gold has the last word on its own labels, and on the pairs that it relates."""
    return (guess.implicit and label_of(guess) in labels) or any(
        guess.implicit == other.implicit
        and all(
            ours.start_char < theirs.end_char and theirs.start_char < ours.end_char
            for ours, theirs in zip(guess.arguments[:2], other.arguments[:2], strict=True)
        )
        for other in gold
    )


def _pieces(doc: Doc, nlp: Language) -> Iterator[Doc]:
    """Its sentences, so that a long Doc makes no long step. A relation is never cut."""
    relations = storage.read(doc)
    inside = {
        token
        for r in relations
        for token in range(min(p.start for p in r.parts) + 1, max(p.end for p in r.parts))
    }
    start = 0
    for sentence in sentences(doc[:]):
        if sentence.end in inside:
            continue
        span, start = doc[start : sentence.end], sentence.end
        if span.text.strip():
            piece = nlp.make_doc(span.text)
            move = partial(_shifted, piece, span.start_char)
            storage.write(piece, [relation.moved(move) for relation in storage.read(span)])
            piece.user_data[PARTIAL] = bool(doc.user_data.get(PARTIAL))
            yield piece


def _shifted(piece: Doc, offset: int, span: Span) -> Span:
    start, end = span.start_char - offset, span.end_char - offset
    return span_at(piece, max(start, 0), min(end, piece[:].end_char)) or piece[:]
