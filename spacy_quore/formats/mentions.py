"""Which mentions name the same thing.

In doubt a mention stays apart: a node too many is harmless, while a wrong merge makes up a fact.
"""

import re
import unicodedata

_ARTICLES = {"the", "a", "an"}
# One of these anywhere makes the phrase depend on its context: "its deck", "two of them".
_POINTING_WORDS = re.compile(
    r"me|my|we|us|our|ours|you|your|yours|he|him|his|she|her|hers|it|its|they|them|their|theirs"
    r"|(my|your|him|her|it|one|them)self|(our|your|them)selves|this|these|those|whose"
)
# These point at the start of a phrase, and have other uses further in: "World War I".
_POINTING_STARTS = re.compile(r"(i|that|such|another|(the )?(same|latter))( |$)|.* (and|or) i$")
_POINTING_PHRASES = re.compile(
    r"mine|who|whom|which|what|where|when|(who|which|what)ever|ones?|former|others?|rest"
    r"|(some|any|every|no) ?(one|body|thing|where)|each other|one another"
    r"|all|any|both|each|either|neither|few|many|more|most|much|none|several|some"
    r"|here|there|now|then|today|tonight|tomorrow|yesterday|(last|next) (night|week|month|year)"
)
# Chinese marks no word breaks, and these characters also spell names: 那不勒斯, 土耳其, 日本.
_POINTING_CHINESE = re.compile(
    r"^[我你您妳他她它牠咱俺该該此其]|[这這她它]|[我你他咱][们們的]|自己|上述"
    r"|^那([一二两兩三几幾些个個位家名种種件条條本座项項次场場批里裡儿兒边邊样樣时時天年人]|$)"
    r"|^本([人文书書院校市省国國报報次届屆月周年]|公司|集团|集團|项目|項目|产品|產品)"
    r"|^([前后後两兩二]者|[对對双雙]方|大家|别人|別人|有人|彼此|谁|誰|什么|什麼"
    r"|[今昨明][天日]|[今去明]年|[当當][时時地天年]|现在|現在|目前)$"
)
_QUOTES = str.maketrans("‘’“”‐", "''\"\"-")


def merge_key(mention: str, sentence: str) -> str | None:
    """What mentions of one thing have in common, or None for a mention that only points."""
    words = _standardize(mention).split()
    has_article = len(words) > 1 and words[0].lower() in _ARTICLES
    name = " ".join(words[has_article:])
    key = unicodedata.normalize("NFC", name.casefold())
    # Capitals tell "US" from "us", unless the whole sentence is in capitals.
    shouted = sentence.isupper() and not any(unicodedata.category(c) == "Lo" for c in sentence)
    if _POINTING_WORDS.fullmatch(key) or _POINTING_PHRASES.fullmatch(key):
        if len(name) > 1 and name.isupper() and (not shouted or has_article and len(name) <= 3):
            return name
        return key if has_article and _is_noun(name) else None
    return None if not key or _points(" ".join(words), shouted) else key


def _is_noun(word: str) -> bool:
    """After an article: "the mine" and "the Who", but not "the former"."""
    return word.istitle() or word == "mine"


def _points(phrase: str, shouted: bool) -> bool:
    if _POINTING_STARTS.match(phrase.lower()) or _POINTING_CHINESE.search(phrase):
        return True
    words = re.findall(r"[\w-]+", phrase)
    return any(
        _POINTING_WORDS.fullmatch(word.lower())
        and before.lower() not in _ARTICLES
        and (shouted or word.islower() or (not before and word.istitle()))
        for before, word in zip(["", *words], words, strict=False)
    )


def _standardize(text: str) -> str:
    """One form for each character, and no invisible ones. 10² stays apart from 102."""
    characters = (
        character if category == "No" else unicodedata.normalize("NFKC", character)
        for character in text
        if (category := unicodedata.category(character)) != "Cf"
    )
    return "".join(characters).translate(_QUOTES)
