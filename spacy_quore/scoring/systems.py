"""A pipeline as a benchmark's system: tokenized sentences in, tuples of their own words out."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span

from .. import storage
from ..corpora.treebank import unescape
from ..relation import Relation
from .extraction import Extraction


class Finding(NamedTuple):
    sentence: str  # As the benchmark writes it.
    relation: Relation

    def whole(self) -> Extraction:
        """The subject, the core relation, and the object with all later spans and arguments."""
        subject, *others = self.relation.arguments
        first, *slots = self.relation.slots
        rest = [
            span for argument, slot in zip(others, slots, strict=True) for span in (argument, *slot)
        ]
        label = self.relation.phrase or self._words(first)
        return self._extraction([subject], label, rest)

    def triples(self) -> Iterator[Extraction]:
        for subject, spans, other in self.relation.triple_spans:
            yield self._extraction([subject], self.relation.phrase or self._words(spans), [other])

    def _extraction(self, subject: list[Span], label: str, rest: list[Span]) -> Extraction:
        arguments = (self._words(subject), self._words(rest))
        return Extraction(self.sentence, label, arguments, self.relation.score)

    def _words(self, spans: Iterable[Span]) -> str:
        places = [word.span() for word in re.finditer(r"\S+", unescape(self.sentence))]
        return " ".join(
            word
            for span in spans
            for word, (start, end) in zip(self.sentence.split(), places, strict=True)
            if start < span.end_char and span.start_char < end
        )


def run_system(nlp: Language, sentences: Iterable[str]) -> list[Finding]:
    unique = list(dict.fromkeys(sentences))
    docs = zip(unique, nlp.pipe(map(unescape, unique)), strict=True)
    return [
        Finding(sentence, relation)
        for sentence, doc in docs
        for relation in storage.read_all(doc, nlp)
    ]
