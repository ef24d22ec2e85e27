"""Corpora that label only some of a sentence's implicit relations.

Each reader yields one outcome for each label: a pair to train on, or the reason why there is none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from ..gold import PARTIAL, STRINGS
from ..nn.phrase_writer import MAX_PHRASE_WORDS
from ..nn.tuples import Range, find_words, overlap
from ..relation import Triple
from .labelled import to_doc
from .wikidata import PROPERTY_IDS, is_mapped, read_link

_STEM = 4  # Words that start with the same letters, so many, count as forms of one word.
_QUESTION_FIELDS = ("sentence", "subject", "relation", "object")


class Pair(NamedTuple):
    text: str
    phrase: str
    arguments: tuple[Range, Range]  # In characters.


def to_docs(outcomes: Iterable[Pair | str], nlp: Language) -> tuple[list[Doc], Counter[str]]:
    """A Doc for each sentence, and how many labels were dropped for each reason."""
    dropped: Counter[str] = Counter()
    texts: dict[str, dict] = defaultdict(dict)
    for outcome in outcomes:
        if isinstance(outcome, str):
            dropped[outcome] += 1
        elif outcome in texts[outcome.text]:
            dropped["duplicate"] += 1
        else:
            row = {"arguments": outcome.arguments, "implicit": outcome.phrase}
            texts[outcome.text][outcome] = row
    docs = [to_doc({"text": text, "relations": rows.values()}, nlp) for text, rows in texts.items()]
    for doc in docs:
        doc.user_data[PARTIAL] = True
    return docs, dropped


def read_fewrel(folder: Path) -> Iterator[Pair | str]:
    """The cased files: FewRel's own validation set, and the samples of Wiki80."""
    for name, rows in srsly.read_json(folder / "val_wiki.json").items():
        for row in rows:
            heads, tails = ([(run[0], run[-1] + 1) for run in row[side][2]] for side in "ht")
            yield _link(name, [(row["tokens"], *pair) for pair in product(heads, tails)])
    for path in sorted(folder.glob("wiki80_*.txt")):
        for row in srsly.read_jsonl(path):
            mentions = (row["token"], tuple(row["h"]["pos"]), tuple(row["t"]["pos"]))
            yield _link(PROPERTY_IDS.get(row["relation"], ""), [mentions])


def read_redocred(path: Path) -> Iterator[Pair | str]:
    for document in srsly.read_json(path):
        for label in document["labels"]:
            mentions = [
                (document["sents"][head["sent_id"]], tuple(head["pos"]), tuple(tail["pos"]))
                for head, tail in product(*(document["vertexSet"][label[side]] for side in "ht"))
                if head["sent_id"] == tail["sent_id"]
            ]
            yield _link(label["r"], mentions)


def read_question_docs(paths: Iterable[Path], nlp: Language) -> list[Doc]:
    """The output of the `questions` command, as a Doc with string tuples for each sentence."""
    tuples: dict[str, list[Triple]] = defaultdict(list)
    for path in paths:
        for row in srsly.read_jsonl(path):
            sentence, subject, relation, target = _question_fields(row, path)
            tuples[sentence].append((subject, relation, target))
    docs = [nlp.make_doc(sentence) for sentence in tuples]
    for doc, triples in zip(docs, tuples.values(), strict=True):
        doc.user_data[STRINGS] = list(dict.fromkeys(triples))
    return docs


def question_pairs(docs: Iterable[Doc], nlp: Language) -> Iterator[Pair | str]:
    for doc in docs:
        words = [token.text for token in doc]
        for triple in doc.user_data[STRINGS]:
            subject, relation, target = map(nlp.make_doc, triple)
            first, second = (find_words([t.text for t in a], words) for a in (subject, target))
            if not first or not second:
                yield "argument not in the sentence"
            elif overlap(first, second):
                yield "arguments overlap"
            elif _is_written(relation, doc):
                yield "relation is written"
            elif len(relation) > MAX_PHRASE_WORDS:
                yield "relation too long"
            else:
                a, b = doc[slice(*first)], doc[slice(*second)]
                places = (a.start_char, a.end_char), (b.start_char, b.end_char)
                yield Pair(doc.text, relation.text, places)


def _question_fields(row: object, path: Path) -> list[str]:
    values = [row.get(name) if isinstance(row, Mapping) else None for name in _QUESTION_FIELDS]
    fields = [" ".join(value.split()) if isinstance(value, str) else "" for value in values]
    if not all(fields):
        raise ValueError(
            f"Expected text for {', '.join(_QUESTION_FIELDS)} in each line of {path}, got "
            f"{row!r:.80}. Give the output of `spacy-quore questions`."
        )
    return fields


def _is_written(relation: Doc, sentence: Doc) -> bool:
    """Whether the sentence has a form of a content word, or for want of those the first word."""
    stems = {token.lower_[:_STEM] for token in sentence}
    telling = [token for token in relation if not token.is_stop] or [relation[0]]
    return any(token.lower_[:_STEM] in stems for token in telling)


def _link(name: str, mentions: Sequence[tuple[list[str], Range, Range]]) -> Pair | str:
    """name: a Wikidata property's id. mentions: a sentence's words, a head and a tail in it."""
    if not is_mapped(name):
        return "no phrase for the property"
    for words, head, tail in mentions:
        if not overlap(head, tail) and (found := read_link(name, words, head, tail)):
            phrase, subject, target = found
            return Pair(_text(words), phrase, (_place(subject, words), _place(target, words)))
    return "a verb may state it, or nothing does" if mentions else "not in one sentence"


def _text(words: list[str]) -> str:
    """Some of the words are white space."""
    return re.sub(r"\s+", " ", " ".join(words)).strip()


def _place(span: Range, words: list[str]) -> Range:
    end = len(_text(words[: span[1]]))
    return end - len(_text(words[slice(*span)])), end
