"""A pipeline on KnowledgeNet, which does not say whether a verb states a fact or not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from statistics import fmean

from spacy.language import Language
from spacy.tokens import Span

from .. import storage
from ..corpora.knowledgenet import Check
from ..nn.tuples import Range, overlap
from ..relation import Relation
from .tuples import phrase_words

_SPOUSES = ("is the wife of", "is the husband of", "is the spouse of")
# Each property's phrases from subject to object, and from object to subject.
_PHRASES: dict[str, tuple[Sequence[str], Sequence[str]]] = {
    "CEO": (
        [],
        ["is the CEO of", "is the chief executive of", "is the chief executive officer of"],
    ),
    "CHILD_OF": (
        ["is the son of", "is the daughter of", "is the child of"],
        ["is the father of", "is the mother of"],
    ),
    "DATE_OF_BIRTH": (["was born in"], []),
    "DATE_OF_DEATH": (["died in"], []),
    "EMPLOYEE_OR_MEMBER_OF": (["works for", "plays for", "is a member of"], []),
    "FOUNDED_BY": ([], ["is the founder of"]),
    "HEADQUARTERS": (["is based in"], []),
    "NATIONALITY": (["has nationality"], []),
    "PLACE_OF_BIRTH": (["was born in"], []),
    "POLITICAL_AFFILIATION": (["is a member of"], []),
    "SPOUSE": (_SPOUSES, _SPOUSES),
    "SUBSIDIARY_OF": (["is part of", "is a subsidiary of"], ["owns"]),
}
_PRONOUNS = frozenset(
    {"i", "me", "my", "we", "us", "our", "you", "your", "he", "him", "his", "she", "her"}
    | {"it", "its", "they", "them", "their", "who", "whom", "whose", "which", "that"}
)


def score_knowledgenet(nlp: Language, checks: Iterable[Check]) -> dict[str, dict[str, float]]:
    """For each property that has a phrase, and for "all", three shares with their counts.

    found: of the facts with no pronoun, those that an implicit relation gives, with the phrase.
    linked: of the same facts, those whose two arguments are in one relation of any kind.
    false_alarm: of the texts with no such fact, those given the phrase. Two properties can share
        a phrase ("was born in"), so not all of these are errors.
    """
    checks = [c for c in checks if c.property in _PHRASES and not _has_pronoun(c)]
    docs = nlp.pipe(dict.fromkeys(check.text for check in checks))
    relations = {doc.text: storage.read_all(doc, nlp) for doc in docs}
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for check in checks:
        for measure, outcome in _judge(check, relations[check.text]).items():
            for name in ("all", check.property):
                outcomes[name][measure].append(outcome)
    return {
        name: {measure: fmean(row[measure]) for measure in sorted(row)}
        | {"facts": len(row["found"]), "negatives": len(row["false_alarm"])}
        for name, row in outcomes.items()
    }


def _judge(check: Check, relations: Sequence[Relation]) -> dict[str, bool]:
    claims = list(_claims(check.property, relations))
    if check.arguments is None:
        return {"false_alarm": bool(claims)}
    links = [pair for relation in relations for pair in permutations(relation.arguments, 2)]
    return {"found": _covers(claims, check.arguments), "linked": _covers(links, check.arguments)}


def _claims(name: str, relations: Sequence[Relation]) -> Iterator[Sequence[Span]]:
    """The subject and object of each relation that has one of the property's phrases."""
    for phrases, step in zip(_PHRASES[name], (1, -1), strict=True):
        wanted = list(map(phrase_words, phrases))
        for relation in relations:
            if relation.phrase and phrase_words(relation.phrase) in wanted:
                yield relation.arguments[::step]


def _covers(pairs: Iterable[Sequence[Span]], places: tuple[Range, Range]) -> bool:
    return any(
        all(map(overlap, [(span.start_char, span.end_char) for span in pair], places))
        for pair in pairs
    )


def _has_pronoun(check: Check) -> bool:
    texts = (check.text[start:end] for start, end in check.arguments or ())
    return any(text.lower() in _PRONOUNS and text != "US" for text in texts)
