"""English function words, and what the lexicon knows about verbs."""

from collections.abc import Iterable
from functools import lru_cache

from lemminflect import getAllLemmas, getInflection
from spacy.tokens import Token


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = word_set("am is are was were 's 're")
ARTICLES = word_set("a an the")
DO = word_set("do does did")
HAVE = word_set("have has had")
MODALS = word_set("can could may might must shall should will would ca wo")
AUXILIARIES = BE | DO | HAVE | MODALS
QUESTION_WORDS = word_set("what which who whom whose when where why how")
SUBJECT_PRONOUNS = word_set("he she it they we you there")
SUBORDINATORS = word_set(
    "that which who whom whose when where while because if although though unless whether"
)
PREPOSITIONS = word_set(
    "aboard about above across after against along alongside among amongst around as at before "
    "behind below beneath beside between beyond by despite during for from in inside into like "
    "near of on onto outside over since than through throughout to toward towards under until "
    "upon via with within without"
)
SETTING_PREPOSITIONS = word_set("after at before during in on under")
VERB_TAGS = ("VB", "VBD", "VBG", "VBN", "VBZ")


@lru_cache(maxsize=2**16)
def verb_tags(word: str) -> frozenset[str]:
    """The Penn Treebank verb tags that the lexicon allows for a lower-case word."""
    lemmas = getAllLemmas(word, "VERB").get("VERB", ()) if word.islower() else ()
    return frozenset(
        tag for lemma in lemmas for tag in VERB_TAGS if word in getInflection(lemma, tag)
    )


def parts_of_speech(word: str) -> set[str]:
    """The open word classes (NOUN, VERB, ADJ, ADV) that the lexicon allows for a word."""
    return set(getAllLemmas(word.lower()))


def is_only_verb(word: str) -> bool:
    return word.islower() and parts_of_speech(word) == {"VERB"}


def verb_lemma(word: str) -> str:
    """The base form. A word that already is one stays, so "found" does not become "find"."""
    if "VB" in verb_tags(word):
        return word
    return str(getAllLemmas(word, "VERB").get("VERB", [word])[0])


def fold_do(auxiliary: str, verb: str) -> str:
    """Move the tense of "do" to its verb: "did" and "leave" give "left"."""
    lemma = verb_lemma(verb)
    if auxiliary == "do":
        return lemma
    forms = getInflection(lemma, "VBD" if auxiliary == "did" else "VBZ")
    return str(forms[0]) if forms else f"{auxiliary} {lemma}"


def is_plural_noun(word: str) -> bool:
    lemmas = getAllLemmas(word.lower(), "NOUN").get("NOUN", ())
    return not word.endswith("ics") and any(lemma != word.lower() for lemma in lemmas)


def pluralize_noun(word: str) -> str:
    return word if is_plural_noun(word) else str(getInflection(word, "NNS")[0])


def pluralize_verb(word: str) -> str:
    """The form that agrees with a plural subject. Other words are returned as they are."""
    if word in AUXILIARIES:
        return {"is": "are", "was": "were", "has": "have", "does": "do"}.get(word, word)
    return verb_lemma(word) if "VBZ" in verb_tags(word) else word


def spell(tokens: Iterable[Token]) -> str:
    """The text of some tokens, spaced as in the question where they are neighbours there."""
    text, previous = "", None
    for token in tokens:
        if previous is not None:
            text += previous.whitespace_ if token.i == previous.i + 1 else " "
        text += token.text
        previous = token
    return text.strip(" ,")


def join(*parts: str) -> str:
    return " ".join(part for part in parts if part)
