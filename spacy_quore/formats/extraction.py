"""Documents through a pipeline."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens.underscore import Underscore
from thinc.api import get_current_ops

from .. import storage
from ..pipes.base import RelationPipe
from .pieces import PIECE_LENGTH, Document, pieces
from .processes import map_in_processes
from .readers.prose import OMITTED
from .results import Result

BATCH_CHARACTERS = 50_000
BATCH_PIECES = 1000
LASTING_WORDS = 20_000

# Each piece's id, text and start. A Doc travels as bytes, since its pickle holds its whole Vocab.
Batch = list[tuple[str, str | bytes, int]]


def extract(
    nlp: Language, documents: Iterable[Document], *, processes: int = 1, transient: bool = False
) -> Iterator[Result]:
    """A result for each piece of each document, in order.

    processes: More than one share the work, with one thread each. The results are the same.
    transient: Keep the vocabulary from growing, by spaCy's memory zones. A result's Doc and Spans
        must then not be touched once the next result is asked for.
    """
    check_pipeline(nlp)
    if processes < 1:
        raise ValueError(f"processes must be 1 or more, got {processes}.")
    if processes > 1 and get_current_ops().device_type == "gpu":
        raise ValueError("A pipeline on a GPU runs in one process. Leave processes at 1.")
    work = batches(nlp, documents)
    if processes > 1:
        return count_tokens(_annotate_in_processes(nlp, work, processes, transient))
    return count_tokens(result for batch in work for result in annotate(nlp, batch, transient))


def check_pipeline(nlp: Language) -> None:
    if not _extensions(nlp):
        raise ValueError('The pipeline finds no relations. Call nlp.add_pipe("quore_relation").')


def batches(nlp: Language, documents: Iterable[Document]) -> Iterator[Batch]:
    """The same however the work is shared, since a score's last digits can depend on its batch."""
    length = min(PIECE_LENGTH, nlp.max_length)
    batch: Batch = []
    size = 0
    for document in documents:
        for piece in _shortened(document, length):
            batch.append((piece.id, _packed(piece.text), piece.start_char))
            size += len(str(piece.text))
            if size >= BATCH_CHARACTERS or len(batch) >= BATCH_PIECES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def annotate(nlp: Language, batch: Batch, transient: bool) -> Iterator[Result]:
    """Each piece on its own, so any process can take any batch. `start_token` is left at 0."""
    inputs = ((_input(nlp, text), (id, start_char)) for id, text, start_char in batch)
    with _zone(nlp, transient):
        for doc, (id, start_char) in nlp.pipe(inputs, as_tuples=True):
            if OMITTED in doc.text:
                _drop_relations_of_code(nlp, doc)
            yield Result(id, doc, storage.read_all(doc, nlp), start_char)


class Annotator:
    """A pipeline to send to another process. It answers with plain data, and with its warnings."""

    def __init__(self, nlp: Language, render: Callable[[Result], Any]) -> None:
        self.nlp = nlp
        self.render = render
        self.extensions = Underscore.get_state()

    def __call__(self, batch: Batch) -> tuple[list[Any], list[str]]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            rendered = [self.render(result) for result in annotate(self.nlp, batch, transient=True)]
        return rendered, list(dict.fromkeys(str(warning.message) for warning in caught))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Underscore.load_state(self.extensions)


def relay(answers: Iterable[tuple[list[Any], list[str]]]) -> Iterator[Any]:
    """What Annotators rendered, with each of their warnings raised here once."""
    warn = cache(partial(warnings.warn, stacklevel=2))
    for rendered, messages in answers:
        for message in messages:
            warn(message)
        yield from rendered


def count_tokens(results: Iterable[Result]) -> Iterator[Result]:
    """Set each piece's `start_token` from the pieces before it."""
    end_token = 0
    for result in results:
        start_token = end_token if result.start_char else 0
        end_token = start_token + len(result.doc)
        yield replace(result, start_token=start_token)


def _zone(nlp: Language, transient: bool) -> AbstractContextManager:
    """The first words stay for good, since the tokenizer caches nothing inside a zone."""
    return nlp.memory_zone() if transient and len(nlp.vocab) > LASTING_WORDS else nullcontext()


def _annotate_in_processes(
    nlp: Language, work: Iterable[Batch], count: int, transient: bool
) -> Iterator[Result]:
    answers = map_in_processes(Annotator(nlp, _packed_result), work, count)
    for id, data, start_char in relay(answers):
        with _zone(nlp, transient):
            doc = Doc(nlp.vocab).from_bytes(data)
            yield Result(id, doc, storage.read_all(doc, nlp), start_char)


def _packed_result(result: Result) -> tuple[str, str | bytes, int]:
    return result.document, _packed(result.doc), result.start_char


def _packed(text: str | Doc) -> str | bytes:
    if isinstance(text, str):
        return text
    data: Any = text.to_dict()
    return srsly.msgpack_dumps(data | {"strings": sorted(data["strings"])})  # Alike in every run.


def _shortened(document: Document, length: int) -> Iterable[Document]:
    if isinstance(document.text, Doc):
        return [document]
    return pieces(document.id, [document.text], length=length, start_char=document.start_char)


def _input(nlp: Language, text: str | bytes) -> str | Doc:
    """A Doc is copied into the pipeline's vocabulary, without the relations that it came with."""
    if isinstance(text, str):
        return text
    doc = Doc(nlp.vocab).from_bytes(text)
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
