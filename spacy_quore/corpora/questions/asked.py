"""What a question asks for, and how its answer stands in for the asking phrase."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from spacy.lang.en.lex_attrs import like_num
from spacy.tokens import Span, Token

from .answers import Answer
from .words import PREPOSITIONS, join, spell, word_set

TIME_NOUNS = word_set("century date day decade era month period time year")
TIME_UNITS = word_set("century day decade hour minute month second week year")
CLASS_NOUNS = word_set("form kind sort style type")
SHARE_NOUNS = word_set("% fraction percent percentage portion proportion share")
PLURAL_NUMBERS = word_set("billions dozens hundreds millions thousands")
VAGUE_NUMBERS = PLURAL_NUMBERS | word_set("few half many several")


class Kind(Enum):
    THING = auto()
    POSSESSOR = auto()
    AMOUNT = auto()
    TIME = auto()
    PLACE = auto()
    REASON = auto()
    MANNER = auto()
    DEGREE = auto()


KINDS = {"whose": Kind.POSSESSOR, "when": Kind.TIME, "where": Kind.PLACE, "why": Kind.REASON}


@dataclass(frozen=True)
class Asked:
    """The asking phrase, from its question word on: "who", "how many ships"."""

    phrase: Span

    @property
    def kind(self) -> Kind:
        if self.phrase[0].lower_ == "how":
            if len(self.phrase) == 1:
                return Kind.MANNER
            return Kind.AMOUNT if self.phrase[1].lower_ in ("many", "much") else Kind.DEGREE
        if self.noun in TIME_NOUNS:
            return Kind.TIME
        if self.noun in SHARE_NOUNS:
            return Kind.AMOUNT
        return KINDS.get(self.phrase[0].lower_, Kind.THING)

    @property
    def is_well_formed(self) -> bool:
        """False if the phrase has swallowed a subject, as in "Why the mill closed?"."""
        if self.kind is Kind.DEGREE:
            return self.phrase[1].pos_ in ("ADJ", "ADV")
        return self.is_nominal or len(self.phrase) == 1 or self.phrase[1].text in PREPOSITIONS

    @property
    def is_count(self) -> bool:
        return self.phrase[:2].text.lower() == "how many"

    @property
    def is_duration(self) -> bool:
        is_how_long = self.phrase.text.lower() == "how long"
        return is_how_long or (self.is_count and len(self.phrase) == 3 and self.noun in TIME_UNITS)

    @property
    def is_nominal(self) -> bool:
        """Whether the phrase could be a subject or an object."""
        return self.phrase[0].lower_ not in ("when", "where", "why") and self.kind not in (
            Kind.MANNER,
            Kind.DEGREE,
        )

    @property
    def description(self) -> Span:
        """The phrase without "what", "how many" and the like."""
        return self.phrase[2:] if self.phrase[0].lower_ == "how" else self.phrase[1:]

    @property
    def noun(self) -> str:
        """The lemma of the noun asked about, or an empty string."""
        head = _head(self.description)
        return head.lemma_.lower() if head is not None else ""

    def fill(self, answer: Answer) -> str:
        """The answer as a whole phrase: "how many ships" and "four" give "four ships"."""
        words = self.description
        if self.kind is Kind.POSSESSOR and not _mentions(answer, words):
            owner = re.sub(r"['’]s?$", "", answer.text)
            return f"{owner}'s {spell(words)}" if words else owner
        if self.kind is Kind.AMOUNT:
            return self._fill_amount(answer)
        if self.noun in CLASS_NOUNS:
            words = next(
                (words[i + 1 :] for i, word in enumerate(words) if word.text == "of"), words
            )
        head = _head(words)
        if head is None or _mentions(answer, words):
            return answer.with_unit if "-" in answer.text else answer.text
        continued = re.match(rf" {re.escape(head.lemma_)}(e?s)?\b", answer.after, re.IGNORECASE)
        if continued:
            return answer.text + continued[0]
        if answer.is_adjective and len(words) < len(self.description):
            return join(answer.text, head.text)
        return answer.text if self.kind is Kind.TIME else answer.with_unit

    def _fill_amount(self, answer: Answer) -> str:
        words = self.description
        if self.noun in SHARE_NOUNS:
            whole = next((token.i for token in words if token.text == "of"), words.end)
            unit = "percent" if self.noun.startswith("percent") and like_num(answer.text) else ""
            words = words.doc[whole : words.end]
            return join(answer.text, unit, "" if " of " in answer.text else spell(words))
        is_count = self.is_count and _is_number(answer.words[-1])
        if words and (is_count or (words[0].text == "of" and " of " not in answer.text)):
            needs_of = answer.words[-1].lower() in PLURAL_NUMBERS and words[0].text != "of"
            return join(answer.text, "of" if needs_of else "", spell(words))
        return answer.with_unit


def _head(words: Span) -> Token | None:
    """The last word before any preposition, which is the head of an English noun phrase."""
    head = None
    for token in words:
        if token.lower_ in PREPOSITIONS or token.lower_ == "that":
            break
        head = token
    return head


def _mentions(answer: Answer, words: Span) -> bool:
    head = _head(words)
    return head is not None and head.lemma_.lower() in answer.text.lower()


def _is_number(word: str) -> bool:
    last = re.split("[-–]", word)[-1].lower().strip("+~")
    return like_num(last) or last in VAGUE_NUMBERS
