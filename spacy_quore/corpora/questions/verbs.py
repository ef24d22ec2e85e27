"""Locate a question's verbs.

Parsers learn mostly from statements and often misread a question's verb as a noun or a modifier.
So word order and the lexicon say which tokens could be the verb, and the parse chooses among them.
"""

from spacy.tokens import Span, Token

from .words import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    HAVE,
    PREPOSITIONS,
    SUBORDINATORS,
    is_only_verb,
    verb_tags,
)

MODIFIERS = ("amod", "compound", "nmod", "poss")


def is_auxiliary(token: Token) -> bool:
    """Whether the token is a finite form of be, do or have, or a modal."""
    if token.text not in AUXILIARIES or token.tag_ == "POS":
        return False
    return token.i == 0 or token.nbor(-1).lower_ not in ("a", "the", "to")


def is_adverb(token: Token) -> bool:
    return token.tag_ in ("RB", "RBR", "RBS") and token.lower_ not in PREPOSITIONS | {"there"}


def opens_clause(token: Token) -> bool:
    is_determiner = token.dep_ == "det" and token.nbor().text not in ARTICLES
    return token.lower_ in SUBORDINATORS and not is_determiner


def skip_adverbs(words: Span) -> Span:
    while len(words) and is_adverb(words[0]):
        words = words[1:]
    return words


def find_finite_verb(words: Span) -> Token | None:
    """The first finite verb among the words that does not belong to a relative clause."""
    candidates = [token for token in outside_relative_clauses(words) if _can_follow_subject(token)]
    for token in candidates:
        if is_auxiliary(token):
            return token
        if token.tag_ in ("VBD", "VBP", "VBZ") and token.dep_ not in (*MODIFIERS, "acl", "relcl"):
            if token.i == words.start and _is_attributive(token, candidates):
                continue
            # A later "do" with its subject behind it shows that this verb is in the asking phrase.
            later = (other for other in candidates if other.i > token.i and other.text in DO)
            return next((other for other in later if _precedes_subject(other)), token)
    inflected = [token for token in candidates if verb_tags(token.text) & {"VBD", "VBZ"}]
    likely = [token for token in inflected if token.pos_ == "VERB" or is_only_verb(token.text)]
    likely += [
        token for token in candidates if verb_tags(token.text) and token.nbor().text in ARTICLES
    ]
    return next(iter(likely), None)


def find_main_verb(auxiliary: Token, words: Span) -> Token | None:
    """The verb that completes an auxiliary, among words that start with the subject."""
    candidates = [
        token
        for token in outside_relative_clauses(words[1:])
        if completes(auxiliary, token) and _can_follow_subject(token)
    ]
    if auxiliary.text in BE | HAVE:
        candidates = [token for token in candidates if _is_predicative(token, auxiliary)]

    def evidence(token: Token) -> tuple[bool, ...]:
        return (
            token.text in ("be", "been"),
            token.nbor(-1).pos_ != "ADJ" or token.nbor(-1).is_title,
            "VB" in verb_tags(token.text) or auxiliary.text in BE | HAVE,
            token.pos_ in ("VERB", "AUX") and token.dep_ not in MODIFIERS,
            auxiliary.head == token,
            "VB" in verb_tags(token.text) and is_only_verb(token.text),
            token.dep_ not in MODIFIERS,
            auxiliary.text in BE and token == words[-1],
        )

    return max(candidates, key=evidence, default=None)


def completes(auxiliary: Token, token: Token) -> bool:
    """Whether the token has the verb form that the auxiliary calls for."""
    tags = verb_tags(token.text) or ({token.tag_} if token.is_lower else set())
    if auxiliary.text in BE:
        return bool(tags & {"VBN", "VBG"})
    if auxiliary.text in HAVE:
        return "VBN" in tags
    # Writers often inflect twice, as in "What did she bought?".
    return "VB" in tags or (token.pos_ == "VERB" and auxiliary.head == token and "VBG" not in tags)


def _is_attributive(verb: Token, candidates: list[Token]) -> bool:
    """Whether the verb only modifies a noun, as in "What printed books are rare?"."""
    modifies_noun = "VBN" in verb_tags(verb.text) and verb.nbor().pos_ == "NOUN"
    return modifies_noun and any(map(is_auxiliary, candidates))


def _precedes_subject(auxiliary: Token) -> bool:
    following = auxiliary.doc[auxiliary.i + 1 : -1]
    return bool(following) and not is_adverb(following[0]) and auxiliary.dep_ == "aux"


def _is_predicative(participle: Token, auxiliary: Token) -> bool:
    if participle.text == "been" or auxiliary.head == participle:
        return True
    if auxiliary.text in HAVE:
        return participle.nbor().is_punct or participle.nbor().text in ("to", "as")
    if participle.text.endswith("ing"):
        return participle.tag_ == "VBG" and participle.dep_ not in (*MODIFIERS, "pcomp")
    is_final = participle.nbor().is_punct and is_only_verb(participle.text)
    return is_final or (participle.tag_ in ("VBN", "VBD") and participle.dep_ != "amod")


def _can_follow_subject(token: Token) -> bool:
    if is_auxiliary(token):
        return True
    if token.i == 0 or not token.is_lower or token.nbor().text == "-":
        return False
    previous = token.nbor(-1)
    if previous.tag_ in ("POS", "PRP$", "CC") or token.text in PREPOSITIONS - {"like"}:
        return False
    return previous.lower_ not in PREPOSITIONS | ARTICLES | {"whose", "-"}


def outside_relative_clauses(words: Span) -> list[Token]:
    """The words, less each subordinator and what follows it up to and including its verb."""
    tokens, inside = [], False
    for token in words:
        if opens_clause(token) and token.i > words.start:
            inside = True
        elif not inside:
            tokens.append(token)
        elif token.pos_ in ("VERB", "AUX") and token.dep_ not in ("aux", "auxpass"):
            inside = False
    return tokens
