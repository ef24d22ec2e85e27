"""spaCy's own format: a Doc for each document, with its relations."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from spacy.tokens import Doc, DocBin, Span

from ... import storage
from ...characters import span_at
from ..results import DOCUMENT, Result


def write_docbin(results: Iterable[Result], file: BinaryIO) -> None:
    file.write(DocBin(store_user_data=True, docs=map(_whole, _documents(results))).to_bytes())


def _documents(results: Iterable[Result]) -> Iterator[list[Result]]:
    """Names can repeat, so a piece at offset 0 always starts a document."""
    pieces: list[Result] = []
    for result in results:
        if pieces and (result.document != pieces[0].document or not result.start_char):
            yield pieces
            pieces = []
        pieces.append(result)
    if pieces:
        yield pieces


def _whole(pieces: list[Result]) -> Doc:
    parts, end = [], 0
    for piece in pieces:
        if piece.start_char > end:  # Spaces stand in for text that was left out.
            blank = " " * (piece.start_char - end)
            parts.append(Doc(piece.doc.vocab, words=[blank], spaces=[False]))
        parts.append(piece.doc)
        end = piece.start_char + len(piece.doc.text)
    if len(parts) == 1:
        doc = parts[0].copy()
    else:
        omitted = ["tensor", "user_data"]
        doc = Doc.from_docs(parts, ensure_whitespace=False, exclude=omitted)  # type: ignore[call-arg]
    relations = (
        relation.moved(partial(_shift, doc, piece.start_char))
        for piece in pieces
        for relation in piece.relations
    )
    storage.write(doc, relations)
    doc.user_data[DOCUMENT] = pieces[0].document.encode(errors="backslashreplace").decode()
    return doc


def _shift(doc: Doc, offset: int, span: Span) -> Span:
    return span_at(doc, offset + span.start_char, offset + span.end_char) or doc[:0]
