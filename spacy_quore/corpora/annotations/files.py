"""A file of labels: each record is told by its fields, and none is dropped unnamed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ... import storage
from ...formats.readers.doc_bins import read_doc_bin
from ...formats.readers.json_lines import json_records
from ...formats.readers.source import Source
from ..labelled import Row
from .alignment import aligned
from .doccano import read_doccano
from .label_studio import read_label_studio
from .labels import FAULTS, Labelled, cause
from .ours import add_extracted, read_row, sentence_key
from .prodigy import read_prodigy


@dataclass
class Conversion:
    """The usable Docs, and a line for each thing that is not among them."""

    docs: list[Doc] = field(default_factory=list)
    lost_records: list[str] = field(default_factory=list)
    lost_relations: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, place: str) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            self.lost_records.append(f"{place} {cause(error)}")


def read_annotations(path: Path, nlp: Language) -> Conversion:
    """From JSON lines, a JSON array or a .spacy file. A file that cannot be read is an error."""
    conversion = Conversion()
    with path.open("rb") as file:
        source = Source(str(path), file)
        try:
            if path.suffix.lower() == ".spacy":
                _add_docs(conversion, source)
            else:
                _add_records(conversion, source, nlp)
        except ValueError as error:
            # The advice after the cause is about options of `extract`.
            raise ValueError(f"{path} {str(error).partition('. ')[0].rstrip('.')}.") from error
    return conversion


def _add_docs(conversion: Conversion, source: Source) -> None:
    for number, document in enumerate(read_doc_bin(source), 1):
        with conversion.attempt(f"{source.name}, Doc {number},"):
            if not isinstance(document.text, Doc) or storage.read_gold(document.text) is None:
                raise ValueError("has no doc._.relations, or was saved without store_user_data")
            conversion.docs.append(document.text)


def _add_records(conversion: Conversion, source: Source, nlp: Language) -> None:
    texts: dict[Any, tuple[str, Labelled]] = {}
    for number, (line, record) in enumerate(json_records(source), 1):
        has_id = isinstance(record, dict) and "id" in record
        name = f"id {record['id']}" if has_id else f"record {number}"
        with conversion.attempt(place := f"{source.name}, line {line}, {name},"):
            if not isinstance(record, dict):
                raise ValueError(f"is not a JSON object: {str(record)[:60]}")
            if record.keys() >= {"sentence", "arguments"}:
                new = place, Labelled(record["sentence"]["text"])
                _, sentence = texts.setdefault(sentence_key(record), new)
                add_extracted(sentence, record, f"the relation on line {line}")
            else:
                texts[number] = place, _read(record)
    for place, labelled in texts.values():
        with conversion.attempt(place):
            doc = aligned(labelled, nlp)
            if labelled.lost and not storage.read(doc):
                raise ValueError("has no usable relation")
            conversion.docs.append(doc)
        conversion.lost_relations += [f"{place} {lost}" for lost in labelled.lost]
        conversion.passed_over += [f"{place} {other}" for other in labelled.passed_over]


def _read(record: Row) -> Labelled:
    if isinstance(record.get("data"), dict):
        return read_label_studio(record)
    if "result" in record and isinstance(record.get("task"), dict):  # As synced to cloud storage.
        return read_label_studio(record["task"] | {"annotations": [record]})
    if "annotation_id" in record:
        raise ValueError("is Label Studio's JSON-MIN, which has no relations. Export JSON")
    if record.keys() & {"answer", "_task_hash"}:
        return read_prodigy(record)
    if record.keys() >= {"text", "entities", "relations"}:
        return read_doccano(record)
    if record.keys() >= {"text", "relations"}:
        return read_row(record)
    raise ValueError(f"is in no known format of relations: it has {', '.join(list(record)[:12])}")
