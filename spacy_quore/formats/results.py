"""What extraction hands to the writers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from ..relation import Relation

# In `doc.user_data`, the id of the document that a Doc holds.
DOCUMENT = "document"


@dataclass(frozen=True)
class Result:
    """One piece of a document, with its relations. The pieces of a document come in a row.

    `start_char` and `start_token` say where `doc` starts in the document.
    """

    document: str
    doc: Doc
    relations: list[Relation]
    start_char: int = 0
    start_token: int = 0

    def records(self) -> Iterator[dict[str, Any]]:
        """Each relation as JSON data, with offsets that count from the start of the document."""
        for relation in self.relations:
            core = zip(("subject", "relation", "object"), relation.triples[0], strict=True)
            yield dict(core) | {"document": self.document, **self._shift(relation.to_dict())}

    def _shift(self, data: Any) -> Any:
        if isinstance(data, list):
            return [self._shift(item) for item in data]
        if not isinstance(data, dict):
            return data
        shifts = dict.fromkeys(("start_char", "end_char"), self.start_char)
        shifts |= dict.fromkeys(("start_token", "end_token"), self.start_token)
        return {
            key: value + shifts[key] if key in shifts else self._shift(value)
            for key, value in data.items()
        }
