"""Check a question against the answer's sentence, since it may draw on the whole passage."""

import re
from collections.abc import Iterable
from dataclasses import replace

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Token

from ...relation import Triple
from .answers import Answer
from .clauses import Clause
from .words import SETTING_PREPOSITIONS

# Five letters match "invented" with "invention".
STEM_LENGTH = 5
MIN_SHARED_FRACTION = 0.25
PRONOUN = re.compile(r"(?i)\b(he|him|his|she|her|it|its|they|them|their|this|these)\b")


def is_on_topic(question: Iterable[Token], sentence: str) -> bool:
    """Whether the sentence has enough of the question's content words to be its evidence."""
    found = _find_content_words(question, sentence)
    return sum(found) >= MIN_SHARED_FRACTION * len(found)


def is_grounded(triple: Triple, answer: Answer) -> bool:
    """Whether the sentence mentions both arguments, and any name that the relation holds."""
    subject, relation, object_ = triple
    names = " ".join(word for word in relation.split() if word[0].isupper())
    # A pronoun can stand for the subject, but crediting it with the object too lets in guesses.
    parts = [object_, names] if PRONOUN.search(answer.sentence) else [object_, names, subject]
    return all(answer.text in part or _is_mentioned(part, answer.sentence) for part in parts)


def drop_unstated_setting(clause: Clause, sentence: str) -> Clause:
    """Leave out a closing "in Peru" or "during the war" that the sentence says nothing of."""
    if clause.in_place or "not" in clause.verb.split():
        return clause
    for index, token in enumerate(clause.rest):
        # A subject question must keep something to be its object.
        follows_noun = index > 0 and clause.rest[index - 1].pos_ in ("NOUN", "PROPN")
        can_cut = follows_noun or (index == 0 and clause.subject is not None)
        if can_cut and token.text in SETTING_PREPOSITIONS and not _is_ranking(clause.rest[:index]):
            found = _find_content_words(clause.rest[index:], sentence)
            if found and not any(found):
                return replace(clause, rest=clause.rest[:index])
    return clause


def _is_ranking(tokens: Iterable[Token]) -> bool:
    """A rank, such as "the tallest tower", only holds within its setting."""
    return any(token.tag_ in ("JJS", "RBS") or token.text in ("first", "only") for token in tokens)


def _find_content_words(tokens: Iterable[Token], sentence: str) -> list[bool]:
    return [
        _occurs(token.lemma_, sentence) or _occurs(token.text, sentence)
        for token in tokens
        if not token.is_stop and not token.is_punct
    ]


def _is_mentioned(phrase: str, sentence: str) -> bool:
    words = [word for word in re.findall(r"[\w&]{2,}", phrase.lower()) if word not in STOP_WORDS]
    return not words or any(_occurs(word.removesuffix("s"), sentence) for word in words)


def _occurs(word: str, sentence: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(word[:STEM_LENGTH])}", sentence))
