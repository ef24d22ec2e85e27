"""Choose the words that tie an answer to the verb when the question has none: "in", "because"."""

import re
from calendar import day_name, month_name

from .answers import Answer
from .words import PREPOSITIONS, parts_of_speech, verb_lemma, verb_tags, word_set

# "Since" and "until" are left out: they go with the sentence's verb, not with the question's.
TIME_LINKS = word_set("after around at before between during following if in on once when while")
PLACE_LINKS = word_set("aboard across along around at in inside near on throughout within")
MANNER_LINKS = word_set("as by through using via with")
# Longer links come before their prefixes.
REASON_LINKS = (
    *("as a result of", "because of", "due to", "in order to", "owing to", "so as to", "so that"),
    *("as", "because", "for", "since", "so", "to"),
)
SOURCE_VERBS = word_set("borrow derive get inherit obtain")
MOTION_VERBS = word_set("bring emigrate flee go migrate move relocate return send travel")
DAY = re.compile(
    rf"(?i)\b({'|'.join(day_name)})\b|\b\d\d?(st|nd|rd|th)? (of )?({'|'.join(month_name[1:])})\b"
    rf"|\b({'|'.join(month_name[1:])}) \d\d?(st|nd|rd|th)?\b"
)
CLOCK = re.compile(r"(?i)\d:\d\d|\d ?[ap]\.?m\b|\b(noon|midnight|night|dawn|dusk)$")
NEEDS_NO_LINK = re.compile(
    r"(?i)^(each|every|last|next|prior to|today|yesterday)\b|\b(after|before|ago|earlier|later)\b"
)
DIRECTION = re.compile(r"(?i)((north|south)-?(east|west)?|east|west) of\b")

Linked = tuple[str, str]


def split_preposition(answer: Answer, others: frozenset[str] = frozenset()) -> Linked | None:
    """Take a preposition off the front of the answer, to end the relation with it."""
    first, _, rest = answer.text.partition(" ")
    is_link = first.lower() in PREPOSITIONS | others and (first.islower() or not answer.before)
    return (first.lower(), rest) if is_link and rest else None


def link_time(answer: Answer) -> Linked:
    if own := split_preposition(answer, TIME_LINKS):
        return own
    previous = _words_before(answer)[-1]
    if NEEDS_NO_LINK.search(answer.text) or _is_adverb(answer):
        return "", answer.text
    if re.search(r"\d (to|until|through) ", answer.text):
        return "from", answer.text
    if previous in TIME_LINKS:
        return previous, answer.text
    if answer.is_clause:
        return "when", answer.text
    if DAY.search(answer.text):
        return "on", answer.text
    return "at" if CLOCK.search(answer.text) else "in", answer.text


def link_place(answer: Answer, verb: str) -> Linked:
    if own := split_preposition(answer):
        return own
    if DIRECTION.match(answer.text):
        return "", answer.text
    if verb_lemma(verb) in SOURCE_VERBS:
        return "from", answer.text
    *earlier, previous = _words_before(answer)
    shares_verb = verb_lemma(verb) in map(verb_lemma, earlier[-3:])
    if previous in PLACE_LINKS or (shares_verb and previous in PREPOSITIONS - {"of", "by"}):
        return previous, answer.text
    return "to" if verb_lemma(verb) in MOTION_VERBS else "in", answer.text


def link_reason(answer: Answer) -> Linked | None:
    for link in REASON_LINKS:
        if answer.text.lower().startswith(f"{link} "):
            return link, answer.text[len(link) + 1 :]
    for link in REASON_LINKS:
        is_before = f" {answer.before}".lower().endswith(f" {link} ")
        if is_before and (link != "to" or answer.starts_with_verb):
            return link, answer.text
    if answer.starts_with_verb:
        return ("to", answer.text) if "VB" in verb_tags(answer.words[0]) else None
    return "because" if answer.is_clause else "because of", answer.text


def link_manner(answer: Answer) -> Linked | None:
    if own := split_preposition(answer, MANNER_LINKS):
        return own
    previous = _words_before(answer)[-1]
    if previous in MANNER_LINKS | {"in"}:
        return previous, answer.text
    if "VBG" in verb_tags(answer.words[0].lower()):
        return "by", answer.text
    return ("", answer.text) if _is_adverb(answer) else None


def _is_adverb(answer: Answer) -> bool:
    return answer.text.endswith("ly") and "ADV" in parts_of_speech(answer.words[-1])


def _words_before(answer: Answer) -> list[str]:
    """The sentence's words before the answer, less a last article. Never empty."""
    words = ["", *answer.before.lower().replace('"', "").split()]
    return words[:-1] if words[-1] in ("a", "an", "the") else words
