"""Convert questions to tuples, counting what each rule made and what was dropped."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc

from .answers import find_answer
from .clauses import find_question_word, read_clause
from .evidence import drop_unstated_setting, is_grounded, is_on_topic
from .readers import Question
from .rules import apply_rules

ANAPHORS = ("he", "she", "it", "they", "this", "that", "these", "those")


@dataclass(frozen=True)
class QuestionTuple:
    """A tuple, with the sentence that holds the answer and the name of the rule that made it."""

    id: str
    sentence: str
    subject: str
    relation: str
    object: str
    rule: str


@dataclass
class Conversion:
    """The tuples in input order, and how many questions were dropped for each reason."""

    tuples: list[QuestionTuple] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def rules(self) -> Counter[str]:
        """How many tuples each rule made."""
        return Counter(item.rule for item in self.tuples)

    @property
    def coverage(self) -> float:
        """The share of the answerable questions within the length limit that gave a tuple."""
        failed = self.dropped.total() - self.dropped["unanswerable"] - self.dropped["too_long"]
        return len(self.tuples) / max(len(self.tuples) + failed, 1)


def convert_questions(
    questions: Iterable[Question], parser: Language, *, max_length: int = 60
) -> Conversion:
    """Turn each English question and its answer into a tuple, or count why it gives none.

    parser: an English pipeline that tags, lemmatizes and parses, such as en_core_web_sm.
    max_length: questions of more characters are dropped, since their parses are less reliable.
    """
    conversion = Conversion()
    kept = []
    for question in questions:
        if question.answer is None:
            conversion.dropped["unanswerable"] += 1
        elif len(question.text.strip()) > max_length:
            conversion.dropped["too_long"] += 1
        else:
            kept.append(question)
    docs = parser.pipe(_tidy(question.text) for question in kept)
    for question, doc in zip(kept, docs, strict=True):
        outcome = _convert(question, doc)
        if isinstance(outcome, str):
            conversion.dropped[outcome] += 1
        else:
            conversion.tuples.append(outcome)
    return conversion


def _convert(question: Question, doc: Doc) -> QuestionTuple | str:
    """The question's tuple, or the reason why it has none."""
    if missing := [name for name in ("TAG", "POS", "LEMMA", "DEP") if not doc.has_annotation(name)]:
        raise ValueError(
            f"The parser does not set {', '.join(missing)}. Use an English pipeline that tags, "
            "lemmatizes and parses, such as en_core_web_sm."
        )
    answer = find_answer(question.passage, *question.answer) if question.answer else None
    if answer is None:
        return "bad_offsets"
    word = find_question_word(doc)
    if word is None:
        return "no_question_word"
    clause = read_clause(word)
    if clause is None:
        return "no_clause"
    found = apply_rules(drop_unstated_setting(clause, answer.sentence), answer)
    if found is None:
        return "no_rule"
    rule, triple = found
    if triple[0].lower() in ANAPHORS:
        return "pronoun_subject"
    if not is_grounded(triple, answer) or not is_on_topic(doc, answer.sentence):
        return "sentence_off_topic"
    return QuestionTuple(question.id, answer.sentence, *triple, rule)


def _tidy(text: str) -> str:
    """Parsers do better on a question that has its capital and its question mark."""
    text = " ".join(text.split()).rstrip("? ")
    text = re.sub(r"(?<!\.\w)[. ]+$", "", text)  # A full stop goes, unless it ends "U.S."
    return f"{text[:1].upper()}{text[1:]}?"
