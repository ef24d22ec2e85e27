"""The stretches of words that the models read, and the way back from their positions to Spans."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span

from .characters import is_chinese, split
from .nn.tuples import Range, WordTuple
from .relation import Relation
from .sentences import sentences

MAX_WORDS = 128
MAX_QUERY_TOKENS = 256
MARGIN = MAX_WORDS // 4


@dataclass
class Window:
    """A sentence without its white space tokens, or one overlapping part of a long sentence."""

    sentence: Span
    tokens: list[int]  # Each word's index in the Doc.
    words: list[str]
    core: range  # The positions that no other window sees with more context.

    @classmethod
    def of(cls, sentence: Span) -> "Window":
        tokens = [token for token in sentence if not token.is_space]
        if tokens:
            sentence = sentence.doc[tokens[0].i : tokens[-1].i + 1]
        return cls(sentence, [t.i for t in tokens], [t.text for t in tokens], range(len(tokens)))

    def __len__(self) -> int:
        return len(self.tokens)

    def holds(self, spans: Sequence[Span]) -> bool:
        return all(self.tokens[0] <= s.start and s.end <= self.tokens[-1] + 1 for s in spans)

    def locate(self, span: Span) -> Range:
        return bisect_left(self.tokens, span.start), bisect_left(self.tokens, span.end)

    def span(self, words: Range) -> Span:
        return self.sentence.doc[self.tokens[words[0]] : self.tokens[words[1] - 1] + 1]

    def word_tuple(self, relation: Relation) -> WordTuple:
        return WordTuple(
            arguments=tuple(map(self.locate, relation.arguments)),
            slots=tuple(tuple(map(self.locate, slot)) for slot in relation.slots),
            phrase=relation.phrase and " ".join(*split(relation.phrase)),
            negated=relation.negated,
            uncertain=relation.uncertain,
            source=None if relation.source is None else self.locate(relation.source),
        )

    def relation(self, found: WordTuple, *, score: float, component: str) -> Relation:
        return Relation(
            arguments=tuple(map(self.span, found.arguments)),
            slots=tuple(tuple(map(self.span, slot)) for slot in found.slots),
            phrase=found.phrase and _written(found.phrase),
            sentence=self.sentence,
            score=score,
            negated=found.negated,
            uncertain=found.uncertain,
            source=None if found.source is None else self.span(found.source),
            component=component,
        )

    def excerpt(self) -> "Window":
        """The same words in a Doc of their own, so that the rest of a long Doc is not encoded."""
        doc = Doc(self.sentence.vocab, words=self.words)
        return replace(self, sentence=doc[:], tokens=list(range(len(self))))


def windows(doc: Doc) -> list[Window]:
    """Windows whose cores hold each word of the Doc exactly once."""
    return [part for sentence in sentences(doc[:]) for part in _parts(Window.of(sentence))]


def covering_window(spans: Sequence[Span], *, limit: int = MAX_QUERY_TOKENS) -> Window:
    """The sentence or sentences that hold all the spans."""
    doc = spans[0].doc
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    if end - start > limit:
        raise ValueError(f"The arguments stretch over {end - start} tokens; the limit is {limit}.")
    nearby = sentences(doc[max(start - MAX_WORDS, 0) : end + MAX_WORDS])
    touched = [sentence for sentence in nearby if sentence.start < end and start < sentence.end]
    return Window.of(doc[touched[0].start : touched[-1].end])


def _written(phrase: str) -> str:
    """The networks part a phrase's tokens by spaces, and Chinese has none."""
    return phrase.replace(" ", "") if is_chinese(phrase) else phrase


def _parts(whole: Window) -> Iterator[Window]:
    done = 0
    while done < len(whole):
        start = max(min(done - MARGIN, len(whole) - MAX_WORDS), 0)
        end = start + MAX_WORDS
        core_end = len(whole) if end >= len(whole) else end - MARGIN
        core = range(done - start, core_end - start)
        tokens = whole.tokens[start:end]
        sentence = whole.sentence.doc[tokens[0] : tokens[-1] + 1]
        yield Window(sentence, tokens, whole.words[start:end], core)
        done = core_end
