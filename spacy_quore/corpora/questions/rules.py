"""The rules that turn a question's clause and its answer into a tuple."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from spacy.tokens import Token

from ...relation import Triple
from .answers import Answer
from .asked import Kind
from .clauses import Clause
from .links import link_manner, link_place, link_reason, link_time, split_preposition
from .triples import as_object, attach, before_subclause, with_answer_as_subject
from .verbs import is_adverb
from .words import (
    BE,
    PREPOSITIONS,
    SUBORDINATORS,
    fold_do,
    join,
    pluralize_verb,
    spell,
    verb_lemma,
    verb_tags,
)

APPROXIMATORS = ("about", "around", "between", "over", "under")
MEASURED_ADJECTIVES = ("deep", "high", "long", "old", "tall", "thick", "wide")

Rule = Callable[[Clause, Answer], Triple | None]


def existence(clause: Clause, answer: Answer) -> Triple | None:
    """How many moons are there around Mars? (the number of moons around Mars, is, two)"""
    if not clause.is_existential or not clause.asked.description:
        return None
    if clause.asked.kind is not Kind.AMOUNT or clause.asked.phrase[0].lower_ != "how":
        return None
    measure = "number" if clause.asked.is_count else "amount"
    things = spell(clause.asked.description).removeprefix("of ")
    return join("the", measure, "of", things, spell(clause.rest)), clause.be, answer.text


def naming(clause: Clause, answer: Answer) -> Triple | None:
    """What is the name of Ada's dog? (Ada's dog, is called, Rex)"""
    title, preposition, bearer = _split_description(clause)
    if not title or title[-1].lemma_ not in ("name", "term", "word"):
        return None
    modifiers = {token.lower_ for token in title[:-1]} - {"a", "the"}
    if preposition not in ("of", "for") or not modifiers <= {"another", "other"}:
        return None
    return bearer, join(clause.verb, "also" if modifiers else "", "called"), answer.text


def role(clause: Clause, answer: Answer) -> Triple | None:
    """What is the capital of Peru? (Lima, is the capital of, Peru)"""
    title, preposition, holder = _split_description(clause)
    if not title or title[-1].pos_ not in ("NOUN", "PROPN") or not _is_argument(answer):
        return None
    if title[0].lower_ not in ("a", "an", "the", "another", "one") or title[-1].is_title:
        return None
    # The verb agrees with the role, so the answer can only go before it if their numbers match.
    if answer.is_plural != (clause.finite in ("are", "were")):
        return None
    if answer.is_adjective or (preposition != "of" and holder[:1].isdigit()):
        return None
    return clause.asked.fill(answer), join(clause.verb, spell(title), preposition), holder


def identity(clause: Clause, answer: Answer) -> Triple | None:
    """Who was the first pilot? (the first pilot, was, Ada)"""
    if clause.subject is None or not _is_equation(clause):
        return None
    if answer.starts_with_verb:
        if "VB" not in verb_tags(answer.words[0]):
            return None
        link = "to"
    else:
        link = "that" if answer.is_clause and answer.words[0] not in SUBORDINATORS else ""
    return spell(clause.subject), join(clause.verb, link), clause.asked.fill(answer)


def likeness(clause: Clause, answer: Answer) -> Triple | None:
    """What is the soil like? (the soil, is, sandy)"""
    if clause.subject is None or not clause.is_copula or clause.preposition != "like":
        return None
    if clause.in_place or answer.is_clause:
        return None
    return join(spell(clause.subject), spell(clause.rest)), clause.verb, answer.text


def counted_members(clause: Clause, answer: Answer) -> Triple | None:
    """How many pilots are women? (six pilots, are, women)"""
    if clause.asked.kind is not Kind.AMOUNT or not clause.asked.description or clause.in_place:
        return None
    if clause.subject is None or not clause.is_copula or clause.rest or clause.preposition:
        return None
    # A singular verb shows a measure instead: "How many years is the course?"
    if clause.is_existential or (clause.asked.is_count and clause.verb in ("is", "was")):
        return None
    return clause.asked.fill(answer), clause.verb, spell(clause.subject)


def subject_and_preposition(clause: Clause, answer: Answer) -> Triple | None:
    """Who moved to Lima? (Ada, moved to, Lima)"""
    if not _asks_for_subject(clause, answer):
        return None
    for index, token in enumerate(clause.rest[:-1]):
        is_preposition = token.text in PREPOSITIONS and token.tag_ != "TO" and token.dep_ != "prt"
        if is_preposition and token.nbor().text not in PREPOSITIONS:
            relation = join(clause.verb, spell(clause.rest[: index + 1]))
            object_ = before_subclause(clause.rest[index + 1 :])
            return with_answer_as_subject(clause, answer, relation, spell(object_))
        if not _extends_verb(token):
            break
    return None


def subject_and_object(clause: Clause, answer: Answer) -> Triple | None:
    """Who tried to sell the mill? (Ada, tried to sell, the mill)"""
    if not _asks_for_subject(clause, answer):
        return None
    start = next((i for i, token in enumerate(clause.rest) if not _extends_verb(token)), None)
    if start is None or clause.rest[-1].text in PREPOSITIONS | {"be"}:
        return None
    relation = join(clause.verb, spell(clause.rest[:start]))
    object_ = before_subclause(clause.rest[start:]) or clause.rest[start:]
    return with_answer_as_subject(clause, answer, relation, spell(object_))


def subject_alone(clause: Clause, answer: Answer) -> Triple | None:
    """Who was arrested? (Ada, was, arrested)"""
    if not _asks_for_subject(clause, answer) or not all(map(_extends_verb, clause.rest)):
        return None
    first, _, others = clause.predicate.partition(" ")
    if first in BE and others:
        return with_answer_as_subject(clause, answer, first, others)
    things = spell(clause.asked.description)
    if clause.asked.is_count and things:
        subject = join("the number of", things.removeprefix("of "), "that", clause.predicate)
        return subject, clause.be, answer.text
    if clause.asked.kind is Kind.THING:
        verb = pluralize_verb(clause.be) if things and answer.is_plural else clause.be
        return join("the", things or "one", "that", clause.predicate), verb, answer.text
    return None


def action(clause: Clause, answer: Answer) -> Triple | None:
    """What did Ada do? (Ada, sold, the mill)"""
    if clause.subject is None or clause.verb not in ("do", "does", "did") or clause.preposition:
        return None
    verb, _, others = answer.text.partition(" ")
    if not others or not verb_tags(verb) or not answer.starts_with_verb:
        return None
    link, others = split_preposition(replace(answer, text=others)) or ("", others)
    return spell(clause.subject), join(fold_do(clause.verb, verb), link), others


def reported_identity(clause: Clause, answer: Answer) -> Triple | None:
    """What did Ada say was the cause? (Ada, said the cause was, frost)"""
    if clause.subject is None or len(clause.rest) < 2 or clause.rest[0].text not in BE:
        return None
    verb, *others = clause.rest
    if others[0].pos_ not in ("DET", "PRON", "PROPN", "NOUN") or clause.preposition:
        return None
    return spell(clause.subject), join(clause.verb, spell(others), verb.text), answer.text


def preposition_object(clause: Clause, answer: Answer) -> Triple | None:
    """Who did Ada sell the mill to? (Ada, sold the mill to, Ben)"""
    if not clause.preposition:
        return None
    own = split_preposition(answer)
    if own and (own[0] == clause.preposition or clause.asked.kind in (Kind.TIME, Kind.PLACE)):
        return attach(clause, own)
    if not _is_argument(answer):
        return None
    return attach(clause, (clause.preposition, clause.asked.fill(answer)))


def time(clause: Clause, answer: Answer) -> Triple | None:
    """When did Ada move to Lima? (Ada, moved to Lima in, 1933)"""
    if clause.asked.kind is not Kind.TIME or answer.starts_with_verb:
        return None
    return attach(clause, link_time(answer))


def place(clause: Clause, answer: Answer) -> Triple | None:
    """Where was Ada born? (Ada, was born in, Lima)"""
    if clause.asked.kind is not Kind.PLACE or answer.is_clause or answer.starts_with_verb:
        return None
    return attach(clause, link_place(answer, clause.main_verb.text))


def reason(clause: Clause, answer: Answer) -> Triple | None:
    """Why did the mill close? (the mill, closed because of, the drought)"""
    if clause.asked.kind is not Kind.REASON or (clause.is_copula and not clause.rest):
        return None
    linked = link_reason(answer)
    return attach(clause, linked) if linked else None


def manner(clause: Clause, answer: Answer) -> Triple | None:
    """How did Ada reach Lima? (Ada, reached Lima by, train)"""
    if clause.asked.kind is not Kind.MANNER or clause.is_copula:
        return None
    linked = link_manner(answer)
    return attach(clause, linked) if linked else None


def duration(clause: Clause, answer: Answer) -> Triple | None:
    """How long did Ada stay? (Ada, stayed for, two years)"""
    if not clause.asked.is_duration or (clause.is_copula and not clause.rest):
        return None
    own = split_preposition(answer)
    if own and own[0] in ("for", "from", "since", "until"):
        return attach(clause, own)
    takes_object = verb_lemma(clause.main_verb.text) in ("have", "need", "require", "spend", "take")
    length = clause.asked.fill(answer) if clause.asked.is_count else answer.with_unit
    return attach(clause, ("" if takes_object else "for", length))


def degree(clause: Clause, answer: Answer) -> Triple | None:
    """How tall is the tower? (the tower, is, 30 metres tall)"""
    if clause.asked.kind is not Kind.DEGREE or not answer.is_noun_phrase:
        return None
    adjective, *others = clause.asked.phrase[1:]
    if not clause.is_copula:
        return None if others else attach(clause, ("", answer.text))
    is_complete = adjective.text in answer.words or "in" in answer.words[1:]
    is_missing = adjective.text in MEASURED_ADJECTIVES and not is_complete
    measure = join(
        answer.with_unit, adjective.text if is_missing else "", spell([*others, *clause.rest])
    )
    return attach(replace(clause, rest=()), ("", measure))


def amount(clause: Clause, answer: Answer) -> Triple | None:
    """How many ships did Ada buy? (Ada, bought, four ships)"""
    return as_object(clause, answer) if clause.asked.kind is Kind.AMOUNT else None


def statement(clause: Clause, answer: Answer) -> Triple | None:
    """Ada bought what? (Ada, bought, a ship)"""
    return as_object(clause, answer) if clause.in_place else None


def direct_object(clause: Clause, answer: Answer) -> Triple | None:
    """What did Ada buy? (Ada, bought, a ship)"""
    return as_object(clause, answer)


RULES: tuple[Rule, ...] = (
    existence,
    naming,
    role,
    identity,
    likeness,
    counted_members,
    subject_and_preposition,
    subject_and_object,
    subject_alone,
    action,
    reported_identity,
    preposition_object,
    time,
    place,
    reason,
    manner,
    duration,
    degree,
    amount,
    statement,
    direct_object,
)


def apply_rules(clause: Clause, answer: Answer) -> tuple[str, Triple] | None:
    """The name of the first rule that fits, and its tuple."""
    for rule in RULES:
        triple = rule(clause, answer)
        if triple and all(triple):
            return rule.__name__, triple
    return None


def _is_equation(clause: Clause) -> bool:
    is_bare = clause.is_copula and not clause.rest and not clause.preposition
    if clause.asked.kind is Kind.AMOUNT:
        return is_bare and not clause.asked.description
    return is_bare and clause.asked.kind in (Kind.THING, Kind.POSSESSOR)


def _split_description(clause: Clause) -> tuple[Sequence[Token], str, str]:
    """Split the subject of "What is the capital of Peru?" at its first preposition."""
    if clause.subject is not None and _is_equation(clause):
        tokens = list(clause.subject)
        for index, token in enumerate(tokens):
            if token.text in SUBORDINATORS or token.tag_ in ("TO", "HYPH"):
                break
            if token.text in PREPOSITIONS:
                return tokens[:index], token.text, spell(tokens[index + 1 :])
    return (), "", ""


def _asks_for_subject(clause: Clause, answer: Answer) -> bool:
    return clause.subject is None and _is_argument(answer)


def _is_argument(answer: Answer) -> bool:
    # "Over 300" and "about half" are quantities, not prepositional phrases.
    own = split_preposition(answer)
    return answer.is_noun_phrase and (own is None or own[0] in APPROXIMATORS)


def _extends_verb(token: Token) -> bool:
    """Whether a word after the verb belongs to the relation: "gave up", "is able to see"."""
    if token.dep_ == "prt" or token.tag_ == "TO" or (is_adverb(token) and token.head.pos_ != "NUM"):
        return True
    if token.pos_ == "ADJ":
        return token.nbor().text in PREPOSITIONS
    return token.pos_ in ("VERB", "AUX") and (token.dep_ == "xcomp" or token.nbor(-1).tag_ == "TO")
