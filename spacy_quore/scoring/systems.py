"""A pipeline as a benchmark's system: tokenized sentences in, tuples of their own words out."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span

from .. import storage
from ..characters import split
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
        return self._extraction(subject, first, rest)

    def triples(self) -> Iterator[Extraction]:
        for subject, spans, other in self.relation.triple_spans:
            yield self._extraction(subject, spans, [other])

    def _extraction(self, subject: Span, spans: Iterable[Span], rest: list[Span]) -> Extraction:
        phrase = self.relation.phrase
        label = " ".join(split(phrase)[0]) if phrase else self._words(spans)
        arguments = (self._words([subject]), self._words(rest))
        return Extraction(self.sentence, label, arguments, self.relation.score)

    def _words(self, spans: Iterable[Span]) -> str:
        words = self.sentence.split()
        if self.relation.sentence.doc.lang_ == "zh":
            places = list(pairwise(accumulate(map(len, words), initial=0)))
        else:
            places = [word.span() for word in re.finditer(r"\S+", unescape(self.sentence))]
        return " ".join(
            word
            for span in spans
            for word, (start, end) in zip(words, places, strict=True)
            if start < span.end_char and span.start_char < end
        )


def run_system(nlp: Language, sentences: Iterable[str]) -> list[Finding]:
    """A Chinese pipeline reads the sentences without the spaces between their characters."""
    unique = list(dict.fromkeys(sentences))
    texts = ("".join(text.split()) if nlp.lang == "zh" else unescape(text) for text in unique)
    docs = zip(unique, nlp.pipe(texts), strict=True)
    return [
        Finding(sentence, relation)
        for sentence, doc in docs
        for relation in storage.read_all(doc, nlp)
    ]
