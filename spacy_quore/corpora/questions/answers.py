"""Find an answer's sentence, and judge the answer's shape without parsing it."""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from spacy.lang.en.lex_attrs import like_num
from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS

from .words import (
    ARTICLES,
    AUXILIARIES,
    PREPOSITIONS,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
    is_only_verb,
    is_plural_noun,
    parts_of_speech,
    pluralize_noun,
    verb_tags,
)

BOUNDARY = re.compile(
    r"""(?P<word>[^\s(\["“]*[.!?])["'”’)]*(\[[^\]]*\])*\s+(?=["'“‘(]?[^\W_a-z])|\n\s*\n\s*"""
)
INITIALS = re.compile(r"(\w{1,2}\.)+\w\.|[A-Za-z]\.")
TITLES = frozenset({"Capt.", "Col.", "Fr.", "Lt.", "Maj.", "No.", "Sgt.", "Sr.", "Vol.", "ca."})
PHRASE_ENDS = AUXILIARIES | PREPOSITIONS | SUBORDINATORS | {"and", "or", "but"}
PAIRS = (('"', '"'), ("“", "”"), ("(", ")"), ("[", "]"))


@dataclass(frozen=True)
class Answer:
    """An answer, with the text on either side of it in its sentence."""

    before: str
    text: str
    after: str
    sentence: str

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @property
    def starts_with_verb(self) -> bool:
        """Whether the answer reads as a predicate, such as "closed the gate"."""
        first, second, *_ = *dropwhile(_is_manner_adverb, self.words), "", ""
        tags = verb_tags(first) - {"VBG"}
        if not tags or first in PREPOSITIONS:
            return False
        if "VB" in tags and self.before.endswith(" to ") and second not in ("", "of", "and"):
            return True
        # A participle before a noun only modifies it: "smoked fish".
        is_modifier = "VBN" in tags and second not in PREPOSITIONS | {""}
        return (
            first in AUXILIARIES or second in ARTICLES or (is_only_verb(first) and not is_modifier)
        )

    @property
    def is_clause(self) -> bool:
        """Whether the answer seems to have a subject and a finite verb of its own."""
        if self.words[0].lower() in SUBJECT_PRONOUNS and len(self.words) > 1:
            return True
        words = [*self.words, ""]
        for previous, word, following in zip(words, words[1:], words[2:], strict=False):
            if word in SUBORDINATORS:
                return False
            if word in AUXILIARIES and previous not in ARTICLES | {"to"}:
                return True
            if verb_tags(word) & {"VBD", "VBZ"} and following in ARTICLES:
                return True
        return False

    @property
    def is_noun_phrase(self) -> bool:
        return not (self.is_clause or self.starts_with_verb or self.words[0] == "to")

    @property
    def is_adjective(self) -> bool:
        return self.text.islower() and parts_of_speech(self.words[-1]) == {"ADJ"}

    @property
    def with_unit(self) -> str:
        """The text as a measure: "40" takes the "kg" after it, and "40-day" becomes "40 days"."""
        if compound := re.fullmatch(r"(?:an? |the )?([\d.,]+)-([a-z]+)", self.text):
            number, noun = compound.groups()
            if "NOUN" in parts_of_speech(noun):
                return f"{number} {noun if number == '1' else pluralize_noun(noun)}"
        unit = re.match(r"[ -]([a-zμ°][\w/]*)", self.after)
        if unit and _is_cardinal(self.words[-1]) and unit[1] not in PHRASE_ENDS | ARTICLES:
            return self.text if is_only_verb(unit[1]) else self.text + unit[0]
        return self.text

    @property
    def is_plural(self) -> bool:
        head = list(takewhile(lambda word: word not in PREPOSITIONS | SUBORDINATORS, self.words))
        head = [word for word in head if word.lower() not in ARTICLES]
        # A name of several words is singular however it ends: "the United Nations".
        if not head or (len(head) > 1 and head[-1].istitle()):
            return "and" in head
        return "and" in head or is_plural_noun(head[-1])


def find_answer(passage: str, start: int, end: int) -> Answer | None:
    """The answer at these offsets, or None if they hold no word."""
    if not 0 <= start < end <= len(passage) or not re.search(r"\w", passage[start:end]):
        return None
    text = _trim(passage[start:end])
    start = passage.index(text, start)
    end = start + len(text)
    start, end = _widen(passage, start, end)
    left, right = _sentence_bounds(passage, start, end)
    parts = passage[left:start], passage[start:end], passage[end:right], passage[left:right].strip()
    return Answer(*(re.sub(r"\s+", " ", part) for part in parts))


def _widen(passage: str, start: int, end: int) -> tuple[int, int]:
    """Take in a currency sign, a bracket left open, and the article of a whole noun phrase."""
    start -= passage.endswith(("$", "£", "€"), 0, start)
    if passage.count("(", start, end) > passage.count(")", start, end):
        end += passage.startswith(")", end)
    article = re.search(r"\b([Tt]he|[Aa]n|a) $", passage[max(start - 5, 0) : start])
    following = re.match(r" (\w+)|[-'’]\w", passage[end:])
    next_word = following and (following[1] or "")
    ends_phrase = next_word is None or next_word in PHRASE_ENDS or is_only_verb(next_word)
    if article and ends_phrase and not _is_cardinal(passage[start:end].split()[0]):
        start -= len(article[0])
    return start, end


def _sentence_bounds(passage: str, start: int, end: int) -> tuple[int, int]:
    """A break inside the answer is ignored, as it is more often the splitter's mistake."""
    left = 0
    for match in BOUNDARY.finditer(passage):
        if match[0].count("\n") < 2 and _is_abbreviation(match["word"]):
            continue
        if match.end() >= end:
            return left, match.end()
        if match.end() <= start:
            left = match.end()
    return left, len(passage)


def _is_abbreviation(word: str) -> bool:
    return word.endswith(".") and (
        word in TOKENIZER_EXCEPTIONS or word in TITLES or bool(INITIALS.fullmatch(word))
    )


def _is_manner_adverb(word: str) -> bool:
    return word.endswith("ly") and parts_of_speech(word) == {"ADV"}


def _is_cardinal(word: str) -> bool:
    return like_num(word) and not word.endswith(("st", "nd", "rd", "th"))


def _trim(text: str) -> str:
    """Remove the punctuation that was selected along with the answer."""
    trimmed = re.sub(r"^[\s,;:]+|[\s,;:]+$", "", text)
    if not _is_abbreviation(trimmed.split()[-1]):
        trimmed = trimmed.rstrip(".")
    for opening, closing in PAIRS:
        inner = trimmed.removeprefix(opening).removesuffix(closing)
        if opening not in inner and closing not in inner:
            trimmed = inner
    return text if trimmed == text else _trim(trimmed)
