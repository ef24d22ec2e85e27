"""Documents through a pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from .. import storage
from ..pipes.base import RelationPipe
from .pieces import PIECE_LENGTH, Document, pieces
from .readers.prose import OMITTED
from .results import Result


def extract(nlp: Language, documents: Iterable[Document]) -> Iterator[Result]:
    """A result for each piece of each document, in order."""
    if not _extensions(nlp):
        raise ValueError('The pipeline finds no relations. Call nlp.add_pipe("quore_relation").')
    return count_tokens(annotate(nlp, documents))


def annotate(nlp: Language, documents: Iterable[Document]) -> Iterator[Result]:
    """Each piece on its own, so any process can take any piece. `start_token` is left at 0."""
    length = min(PIECE_LENGTH, nlp.max_length)
    inputs = (
        (_input(nlp, piece.text), (piece.id, piece.start_char))
        for document in documents
        for piece in _shortened(document, length)
    )
    for doc, (id, start_char) in nlp.pipe(inputs, as_tuples=True):
        if OMITTED in doc.text:
            _drop_relations_of_code(nlp, doc)
        yield Result(id, doc, storage.read_all(doc, nlp), start_char)


def count_tokens(results: Iterable[Result]) -> Iterator[Result]:
    """Set each piece's `start_token` from the pieces before it."""
    end_token = 0
    for result in results:
        start_token = end_token if result.start_char else 0
        end_token = start_token + len(result.doc)
        yield replace(result, start_token=start_token)


def _shortened(document: Document, length: int) -> Iterable[Document]:
    if isinstance(document.text, Doc):
        return [document]
    return pieces(document.id, [document.text], length=length, start_char=document.start_char)


def _input(nlp: Language, text: str | Doc) -> str | Doc:
    """A Doc is copied into the pipeline's vocabulary, without the relations that it came with."""
    if isinstance(text, str):
        return text
    doc = Doc(nlp.vocab).from_bytes(text.to_bytes())
    for extension in _extensions(nlp):
        storage.write(doc, [], extension)
    return doc


def _drop_relations_of_code(nlp: Language, doc: Doc) -> None:
    for extension in _extensions(nlp):
        kept = [
            relation
            for relation in storage.read(doc, extension)
            if not any(OMITTED in part.text for part in relation.parts)
            and OMITTED not in relation.label
        ]
        storage.write(doc, kept, extension)


def _extensions(nlp: Language) -> set[str]:
    return {pipe.extension for _, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)}
