"""Copies of labelled sentences as people also write them: in another case, or with no full stop."""

import random
import re
from collections.abc import Callable, Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from .. import storage
from ..gold import PARTIAL, align


def _title_case(text: str) -> str:
    return re.sub(r"(?<!\S)\w", lambda match: match[0].upper(), text)


def _no_full_stop(text: str) -> str:
    return text.removesuffix(".").rstrip()


# None of them moves a character.
_STYLES: list[Callable[[str], str]] = [str.upper, str.lower, _title_case, _no_full_stop]


def augment(docs: Iterable[Doc], nlp: Language, *, share: float, seed: int) -> Iterator[Doc]:
    """Each Doc, and for `share` of the annotated ones a copy in one other style."""
    generator = random.Random(seed)
    for doc in docs:
        yield doc
        if generator.random() < share and storage.read_gold(doc) is not None:
            text = generator.choice(_STYLES)(doc.text)
            # A few letters, such as ß, change length with their case.
            if (
                text != doc.text
                and len(text) <= len(doc.text)
                and (copy := _restyled(doc, text, nlp))
            ):
                yield copy


def _restyled(doc: Doc, text: str, nlp: Language) -> Doc | None:
    """None if the new tokens cannot hold all the relations."""
    copy = nlp.make_doc(text)
    relations = [align(relation, copy) for relation in storage.read(doc)]
    if not all(relations):
        return None
    copy.user_data[PARTIAL] = doc.user_data.get(PARTIAL, False)
    storage.write(copy, filter(None, relations))
    return copy
