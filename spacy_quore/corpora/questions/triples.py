"""Lay a clause and its answer out as subject, relation and object."""

from dataclasses import replace

from spacy.tokens import Span, Token

from ...relation import Triple
from .answers import Answer
from .asked import Kind
from .clauses import Clause
from .links import Linked
from .verbs import is_auxiliary
from .words import (
    PREPOSITIONS,
    SETTING_PREPOSITIONS,
    is_only_verb,
    join,
    pluralize_verb,
    spell,
    verb_lemma,
    word_set,
)

REPORTING_VERBS = word_set(
    "announce argue assume believe claim conclude declare discover feel find imply indicate mean "
    "predict propose prove report say show state suggest think write"
)


def attach(clause: Clause, linked: Linked) -> Triple | None:
    """Make the answer the object, and all between it and the subject the relation."""
    if clause.subject is None or clause.is_existential:
        return None
    if clause.rest and is_auxiliary(clause.rest[0]):
        return None
    link, text = linked
    if link and clause.is_copula and not clause.rest and _hides_predicate(clause.subject, link):
        return None
    rest = clause.rest if clause.in_place else before_subclause(clause.rest)
    return spell(clause.subject), join(clause.verb, spell(rest), link), text


def _hides_predicate(subject: Span, link: str) -> bool:
    """Before a bare "is in", check that the subject has not swallowed the real predicate."""
    last = subject[-1]
    if last.is_lower and (last.pos_ in ("ADJ", "VERB") or is_only_verb(last.text)):
        return True
    is_complex = any(token.text in PREPOSITIONS - {"of"} for token in subject)
    return link == "of" or (is_complex and link not in ("at", "in", "on"))


def as_object(clause: Clause, answer: Answer) -> Triple | None:
    words = [clause.main_verb, *clause.rest]
    if not clause.asked.is_nominal or any(verb_lemma(token.text) == "do" for token in words):
        return None
    if clause.preposition or answer.starts_with_verb:
        return None
    if answer.is_clause and verb_lemma(clause.main_verb.text) not in REPORTING_VERBS:
        return None
    if clause.is_copula and clause.rest and not clause.in_place:
        return None
    if not clause.in_place:
        # A setting would part the verb from its object: "bought in May a ship".
        is_setting = bool(clause.rest) and clause.rest[0].text in SETTING_PREPOSITIONS
        clause = replace(clause, rest=() if is_setting else _before_purpose(clause.rest))
    return attach(clause, ("", clause.asked.fill(answer)))


def before_subclause(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """A relation cannot reach its object across a whole clause, so the clause is left out."""
    for index, token in enumerate(tokens):
        if token.text in ("when", "while", "if", "because", "according") or (
            token.dep_ == "mark" and token.head.dep_ == "advcl" and token.text != "for"
        ):
            return tokens[:index]
    return tokens


def _before_purpose(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """An infinitive with its own object tells a purpose: "What did Ada use to cut glass?"."""
    for index, token in enumerate(tokens):
        if token.tag_ == "TO" and any(
            child.dep_ == "dobj" and child.i > token.i for child in token.head.children
        ):
            return tokens[:index]
    return tokens


def with_answer_as_subject(clause: Clause, answer: Answer, relation: str, object_: str) -> Triple:
    """Questions often have a singular verb, which a plural answer must change."""
    if answer.is_plural and (clause.asked.kind is Kind.THING or clause.asked.is_count):
        words = relation.split()
        relation = join(
            *(pluralize_verb(word) if word == clause.finite else word for word in words)
        )
    return clause.asked.fill(answer), relation, object_
