"""Put a parsed question back into the order of a statement."""

from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span, Token

from .asked import Asked, Kind
from .verbs import (
    completes,
    find_finite_verb,
    find_main_verb,
    is_adverb,
    is_auxiliary,
    opens_clause,
    outside_relative_clauses,
    skip_adverbs,
)
from .words import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    HAVE,
    PREPOSITIONS,
    QUESTION_WORDS,
    SUBORDINATORS,
    fold_do,
    is_plural_noun,
    join,
    spell,
    word_set,
)

FULL_FORMS = {"'s": "is", "'re": "are", "n't": "not", "ca": "can", "wo": "will"}
NOUNS = ("NOUN", "PROPN", "PRON", "NUM")
# The words left out more often start a preposition's own object: "of about ten", "to that town".
ADJUNCT_OPENERS = (PREPOSITIONS | SUBORDINATORS | {"according", ","}) - word_set(
    "about around between over that which"
)
# Verbs that still take an object in the passive: "was called X", "was awarded X".
TWO_OBJECT_PARTICIPLES = word_set(
    "appointed awarded called considered declared deemed denied dubbed elected entitled given "
    "granted labeled labelled named nicknamed offered paid ranked renamed taught termed titled"
)


@dataclass(frozen=True)
class Clause:
    """A question as subject, verb and rest, with the asked phrase taken out.

    "Which town did Ada move to in May?" has the subject "Ada", the verb "moved", the rest
    "in May" and the preposition "to". The subject is None when it is the thing asked for.
    """

    asked: Asked
    subject: Span | None
    verb: str
    main_verb: Token
    rest: tuple[Token, ...]
    preposition: str = ""
    in_place: bool = False

    @property
    def predicate(self) -> str:
        return join(self.verb, spell(self.rest))

    @property
    def is_copula(self) -> bool:
        return self.main_verb.text in BE | {"be", "been"}

    @property
    def is_existential(self) -> bool:
        return self.subject is not None and self.subject.text.lower() == "there"

    @property
    def finite(self) -> str:
        """The word of the verb that agrees with the subject."""
        words = self.verb.split()
        return next((word for word in words if word in AUXILIARIES), words[-1])

    @property
    def be(self) -> str:
        """Either "is" or "was", whichever has the clause's tense."""
        is_past = self.finite in ("was", "were", "did", "had") or self.main_verb.tag_ == "VBD"
        return "was" if is_past else "is"


def find_question_word(doc: Doc) -> Token | None:
    """The word that asks, as opposed to one that opens a clause ("When it rains, what ...")."""
    words = [token for token in doc if token.lower_ in QUESTION_WORDS]
    after_comma = [word for word in words if word.i and word.nbor(-1).text == ","]
    if words and words[0].i == 0 and not (words[0].lower_ == "when" and after_comma):
        return words[0]
    asking = [word for word in words if word.lower_ in ("what", "how")]
    return next(iter(asking or after_comma or words), None)


def read_clause(word: Token) -> Clause | None:
    """Analyse the question around its question word. The last token must be the question mark."""
    doc = word.doc
    has_preposition = word.i > 0 and word.nbor(-1).lower_ in PREPOSITIONS
    start = word.i - has_preposition
    verb = find_finite_verb(doc[:start])
    if verb is not None and verb.i == 0:
        return None
    if verb is not None and doc[start - 1].text != ",":
        clause = _read_in_place(word, verb)
    else:
        clause = _read_fronted(word, word.nbor(-1).lower_ if has_preposition else "")
    if clause is None or (clause.subject is not None and not _is_subject(clause.subject)):
        return None
    return clause


def _read_in_place(word: Token, finite: Token) -> Clause | None:
    """The order is a statement's already, as in "Ada moved to which town?"."""
    doc = word.doc
    if word.nbor(-1).lower_ in SUBORDINATORS:
        return None
    end = word.i - (word.nbor(-1).lower_ in ARTICLES)
    preposition = doc[end - 1].lower_ if doc[end - 1].lower_ in PREPOSITIONS else ""
    subject = doc[: finite.i]
    if doc[0].lower_ in PREPOSITIONS or doc[0].dep_ in ("prep", "mark", "advmod"):
        comma = next((token for token in subject if token.text == ","), None)
        if comma is None:
            return None
        subject = doc[comma.i + 1 : finite.i]
    subject, adverbs = _split_adverbs(subject)
    verbs = _verb_group(finite)
    rest = tuple(doc[verbs.end : end - bool(preposition)])
    verb = join(spell(adverbs), _spell_verbs(verbs))
    return Clause(Asked(doc[word.i : -1]), subject, verb, verbs[-1], rest, preposition, True)


def _read_fronted(word: Token, preposition: str) -> Clause | None:
    doc = word.doc
    finite = find_finite_verb(doc[word.i + 1 : -1])
    if finite is None:
        return None
    phrase, adverbs = _split_adverbs(doc[word.i : finite.i], keep=2 if word.lower_ == "how" else 1)
    asked = Asked(phrase)
    if not asked.is_well_formed or _second_phrase(phrase[1:]) is not None:
        return None
    can_be_subject = asked.is_nominal and not preposition
    verbs = _verb_group(finite)
    clause = None
    if is_auxiliary(finite) and not (can_be_subject and _lacks_subject(asked, verbs)):
        clause = _read_inverted(asked, finite, preposition)
    if clause is None and can_be_subject and (len(verbs) > 1 or finite.text not in DO):
        verb = join(spell(adverbs), _spell_verbs(verbs))
        return Clause(asked, None, verb, verbs[-1], tuple(doc[verbs.end : -1]))
    return clause


def _read_inverted(asked: Asked, auxiliary: Token, preposition: str) -> Clause | None:
    """The subject follows the auxiliary, as in "What did Ada write?"."""
    doc = auxiliary.doc
    words = doc[auxiliary.i + 1 : -1]
    negation = words[:1] if words and words[0].text in ("n't", "not") else words[:0]
    words = words[len(negation) :]
    if not words:
        return None
    main = find_main_verb(auxiliary, words)
    if auxiliary.text in BE and (main is None or not _has_gap(asked, main, preposition)):
        return _read_copula(asked, auxiliary, words, preposition) if not negation else None
    if main is None:
        return None
    subject, adverbs = _split_adverbs(doc[words.start : main.i])
    verbs = _verb_group(main)
    between = _spell_verbs([*negation, *adverbs])
    if auxiliary.text in DO and "not" not in between.split():
        is_plural = auxiliary.text == "does" and _is_plural(subject)
        folded = fold_do("do" if is_plural else auxiliary.text, main.text)
        verb = join(between, folded, spell(verbs[1:]))
    else:
        verb = join(_spell_verbs([auxiliary]), between, spell(verbs))
    rest, stranded = _take_stranded(doc[verbs.end : -1])
    return Clause(asked, subject, verb, verbs[-1], rest, stranded or preposition)


def _read_copula(asked: Asked, verb: Token, words: Span, preposition: str) -> Clause:
    """No verb marks the subject's end, as in "What is Mars a neighbour of?"."""
    # A relative clause keeps its own preposition: "What is the town that Ada lives in?"
    has_relative = any(
        token.text in ("that", "which", "who") and opens_clause(token) for token in words[1:]
    )
    rest, stranded = (tuple(words), "") if has_relative else _take_stranded(words)
    clause = Clause(asked, words, _spell_verbs([verb]), verb, (), stranded or preposition)
    if words[0].lower_ == "there":
        return replace(clause, subject=words[:1], rest=rest[1:])
    is_equation = not clause.preposition and asked.kind in (Kind.THING, Kind.POSSESSOR)
    if is_equation and not _has_predicate(asked, words):
        return clause
    gap = next((token.i for token in words if token not in rest), words.end)
    end = _predicate_start(verb.doc[words.start : gap], bool(stranded))
    rest = tuple(token for token in rest if token.i >= end)
    return replace(clause, subject=verb.doc[words.start : end], rest=rest)


def _has_predicate(asked: Asked, words: Span) -> bool:
    """Whether more than a noun phrase follows the verb: "What are cats unable to taste?"."""
    if asked.description and _second_phrase(words):
        return True
    return words[-1].pos_ in ("VERB", "AUX") and any(map(_is_bare_adjective, words[1:]))


def _predicate_start(words: Span, before_preposition: bool) -> int:
    second = _second_phrase(words)
    if second is not None:
        return second.i
    for token in words[1:]:
        previous = token.nbor(-1)
        if previous.pos_ not in NOUNS or not token.is_lower or token.tag_ == "POS":
            continue
        if token.text in SUBORDINATORS - {"that"} or is_adverb(token) or _is_bare_adjective(token):
            return token.i
        # A noun after a name: "When was Ada mayor?", "What is Lima part of?"
        is_stranded = before_preposition and token == words[-1]
        if previous.is_title and (token.dep_ in ("attr", "acomp") or is_stranded):
            return token.i
    return words.end


def _is_bare_adjective(token: Token) -> bool:
    following = token.nbor()
    modifies = following.pos_ in (*NOUNS, "ADJ", "CCONJ", "VERB") or following.tag_ == "HYPH"
    return token.pos_ == "ADJ" and not modifies


def _lacks_subject(asked: Asked, verbs: Span) -> bool:
    """Whether a predicate comes right after the auxiliary, as in "What is near the lake?"."""
    if len(verbs) > 1 or verbs[0].text not in BE:
        return len(verbs) > 1
    words = verbs.doc[verbs.end : -1]
    following = skip_adverbs(words)
    if not following or words[0].text in ("not", "n't"):
        return True
    if following[0].text in ARTICLES and len(following) < len(words):
        return True
    if len(words) == 1 and not asked.description:
        return False
    return following[0].text in PREPOSITIONS or _is_bare_adjective(following[0])


def _has_gap(asked: Asked, participle: Token, preposition: str) -> bool:
    """Tell "What is the tool used for?" from "What is the tool used for carving?"."""
    doc = participle.doc
    rest = doc[participle.i + 1 : -1]
    if preposition or asked.kind not in (Kind.THING, Kind.POSSESSOR) or _take_stranded(rest)[1]:
        return True
    if rest[:2].text == "to be" and (len(rest) == 2 or rest[2].text in PREPOSITIONS):
        return True
    if participle.text in TWO_OBJECT_PARTICIPLES:
        is_final = not rest or rest[0].text in (PREPOSITIONS | SUBORDINATORS) - {"to", "for"}
        return is_final and (participle.dep_ != "acl" or not rest or participle.text == "called")
    if rest and rest[0].text == "to" and rest[-1].pos_ in ("VERB", "AUX"):
        return True
    is_main = any(child.text in BE for child in participle.children)
    return participle.text == "being" or (participle.tag_ == "VBG" and (is_main or not rest))


def _take_stranded(words: Span) -> tuple[tuple[Token, ...], str]:
    """Remove the preposition whose object is the asked phrase."""
    for token in reversed(words):
        is_last = not skip_adverbs(token.doc[token.i + 1 : words.end])
        opens_adjunct = token.nbor().text in ADJUNCT_OPENERS and token.dep_ != "prt"
        if token.text in PREPOSITIONS and (is_last or opens_adjunct):
            return tuple(other for other in words if other != token), token.text
    return tuple(words), ""


def _verb_group(first: Token) -> Span:
    """A verb with the verbs that complete it and the adverbs between: "has not been seen"."""
    doc, last = first.doc, first
    while is_auxiliary(last) or last.text in ("be", "been", "being"):
        following = skip_adverbs(doc[last.i + 1 : -1])
        if not following or not _continues(last, following[0]):
            break
        last = following[0]
    return doc[first.i : last.i + 1]


def _continues(auxiliary: Token, token: Token) -> bool:
    if token.pos_ not in ("VERB", "AUX") or token.dep_ in ("amod", "compound", "nsubj", "csubj"):
        return False
    if auxiliary.text in DO:
        return token.i > auxiliary.i + 1 and auxiliary.nbor().text in ("not", "n't")
    if auxiliary.text in ("be", "been", "being"):
        return token.tag_ in ("VBN", "VBD", "VBG")
    if auxiliary.text in BE | HAVE and token.tag_ == "VBG":
        # Alone it is more often a noun: "What is fencing?"
        return (auxiliary.head == token and not token.nbor().is_punct) or token.text == "being"
    return completes(auxiliary, token)


def _split_adverbs(words: Span, keep: int = 1) -> tuple[Span, Span]:
    """Separate a phrase from the adverbs that follow it and belong to the verb."""
    end = len(words)
    while end > keep and words[end - 1].is_lower and words[end - 1].text != "else":
        if not is_adverb(words[end - 1]) and words[end - 1].text != "first":
            break
        end -= 1
    return words[:end], words[end:]


def _second_phrase(words: Span) -> Token | None:
    """An article straight after a noun starts a new phrase, except in "Ada the Great"."""
    for token in words[1:]:
        is_epithet = token.nbor().is_title and token.head.dep_ == "appos"
        follows_noun = token.nbor(-1).pos_ in NOUNS or token.nbor(-1).is_title
        if token.text in ARTICLES and follows_noun and not is_epithet:
            return token
    return None


def _is_subject(words: Span) -> bool:
    """Reject what cannot be a noun phrase, which is the sign of a misread question."""
    first = skip_adverbs(words)[:1]
    if not first or first[0].text in PREPOSITIONS | {"be", "been", "being"}:
        return False
    if first[0].tag_ in ("VB", "VBD", "VBN") and first[0].is_lower and first[0].dep_ != "amod":
        return False
    if words[-1].text in PREPOSITIONS | ARTICLES | {"and", "or"} or words[-1].tag_ == "PRP$":
        return False
    return not any(
        is_auxiliary(token) or (token.tag_ in ("VBD", "VBZ") and token.dep_ in ("ROOT", "ccomp"))
        for token in outside_relative_clauses(words)
    )


def _is_plural(subject: Span) -> bool:
    """Only simple phrases are judged, to mend a writer's slip: "What does cats eat?"."""
    is_simple = all(token.pos_ in ("DET", "ADJ", "NOUN") for token in subject)
    return is_simple and len(subject) > 0 and is_plural_noun(subject[-1].text)


def _spell_verbs(tokens: Span | list[Token]) -> str:
    return join(*(FULL_FORMS.get(token.text, token.text) for token in tokens))
