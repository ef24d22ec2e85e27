"""Our pipes through each Python interface, in this process."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import median, quantiles
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .setting import PROSE, Row, Setting, read_corpus, seconds
from .systems import (
    BOTH,
    Sentence,
    pairs,
    pipeline,
    query_encoder,
    read_relations,
    with_arguments,
    with_entities,
)

_SHORT = {"en": 25, "zh": 40}  # Words, and for Chinese characters.


def pipe(setting: Setting) -> Iterator[Row]:
    """nlp.pipe in one process, reading doc._.relations"""
    for lang in setting.languages:
        texts = setting.prose(lang, 500)
        given = with_arguments(pipeline(lang), texts)
        cases = {
            "quore_relation": partial(_time_pipe, lang, texts, BOTH[:1]),
            "both pipes": partial(_time_pipe, lang, texts, BOTH),
            'arguments="ents"': partial(_time_entities, lang, given[: len(given) // 2]),
        }
        rounds = [[case() for case in cases.values()] for _ in range(setting.rounds)]
        times = list(map(median, zip(*rounds, strict=True)))
        tokens = sum(map(len, map(pipeline(lang).make_doc, texts))) / len(texts)
        for name, time in zip(cases, times, strict=True):
            yield {
                "language": lang,
                "pipeline": name,
                "tokens a sentence": tokens,
                "sentences/s": 1 / time,
                "time / quore_relation's": time / times[0],
            }


def latency(setting: Setting) -> Iterator[Row]:
    """One nlp(text) on a short sentence that it has not seen"""
    for lang in setting.languages:
        docs = map(pipeline(lang).make_doc, read_corpus(PROSE[lang]))
        words = {doc.text: sum(not token.is_punct for token in doc) for doc in docs}
        texts = sorted(words, key=lambda text: abs(words[text] - _SHORT[lang]))[: setting.size(60)]
        for name, factories in (("quore_relation", BOTH[:1]), ("both pipes", BOTH)):
            nlp = pipeline(lang, factories)
            times = [1000 * seconds(partial(_call, nlp, text)) for text in texts]
            yield {
                "language": lang,
                "pipeline": name,
                "words": sum(map(words.__getitem__, texts)) / len(texts),
                "median ms": median(times),
                "90th percentile ms": quantiles(times, n=10, method="inclusive")[-1],
            }


def queries(setting: Setting) -> Iterator[Row]:
    """query() with every ordered pair of a sentence's arguments, one call a sentence"""
    for lang in setting.languages:
        ours = pipeline(lang)
        given = with_arguments(ours, setting.prose(lang, 12))
        rates = {}
        for name, nlp in (("EncodeOnce", ours), ("QueryEncoder", query_encoder(lang))):
            asked = sum(len(pairs(with_entities(nlp, sentence))) for sentence in given)
            rates[name] = asked / setting.median_seconds(partial(_ask, nlp, given))
            yield {
                "language": lang,
                "architecture": name,
                "queries": asked,
                "queries/s": rates[name],
                "ours / it": rates["EncodeOnce"] / rates[name],
            }


def scaling(setting: Setting) -> Iterator[Row]:
    """One Doc, and one with ten times as much"""
    for lang in setting.languages:
        yield from _scaling(setting, lang)


def independence(setting: Setting) -> Iterator[Row]:
    """Both pipes' tuples, against those of each sentence alone"""
    for lang in setting.languages:
        nlp, texts = pipeline(lang, BOTH), setting.prose(lang, 300)
        alone = _tuples(map(nlp, texts))
        ways = {
            "in batches": nlp.pipe(texts),
            "shuffled, 7 a batch": nlp.pipe(
                random.Random(1).sample(texts, len(texts)), batch_size=7
            ),
        }
        if not setting.on_gpu:
            ways["in two processes"] = nlp.pipe(texts, n_process=2, batch_size=len(texts) // 4)
        for name, docs in ways.items():
            found = _tuples(docs)
            same = [text for text in texts if found[text].keys() == alone[text].keys()]
            gaps = [abs(found[t][key] - score) for t in same for key, score in alone[t].items()]
            yield {
                "language": lang,
                "read": name,
                "sentences": len(texts),
                "identical %": 100 * len(same) / len(texts),
                "largest change of score": max(gaps, default=0.0),
            }


def _scaling(setting: Setting, lang: str) -> Iterator[Row]:
    auto, given = pipeline(lang), pipeline(lang, arguments="ents")
    sentences = with_arguments(auto, setting.prose(lang, 50))
    bare = [Sentence(sentence.text) for sentence in sentences]
    some = max(len(sentences) // 2, 2)

    def one_doc(nlp: Language, parts: list[Sentence]) -> Callable[[], object]:
        whole = _joined(parts)
        return lambda: nlp(with_entities(nlp, whole))._.relations

    cases = {
        "sentences": (auto, bare, bare * 10),
        "sentences, with entities": (given, sentences[:some], sentences[:some] * 10),
        "entities, in the same text": (
            given,
            sentences[:some] + bare[:some] * 9,
            sentences[:some] * 10,
        ),
    }
    for name, (nlp, *sizes) in cases.items():
        short, long = (setting.median_seconds(one_doc(nlp, parts)) for parts in sizes)
        yield {
            "language": lang,
            "ten times the": name,
            "sentences at first": len(sizes[0]),
            "entities at first": sum(len(part.arguments) for part in sizes[0]),
            "seconds at first": short,
            "seconds then": long,
            "ratio": long / short,
        }


def _joined(parts: list[Sentence]) -> Sentence:
    text, arguments = "", []
    for part in parts:
        arguments += [(len(text) + start, len(text) + end) for start, end in part.arguments]
        text += part.text + "\n\n"
    return Sentence(text, arguments)


def _time_pipe(lang: str, texts: list[str], factories: tuple[str, ...]) -> float:
    """For each sentence."""
    nlp = pipeline(lang, factories)
    return seconds(lambda: read_relations(nlp, texts)) / len(texts)


def _time_entities(lang: str, given: list[Sentence]) -> float:
    nlp = pipeline(lang, arguments="ents")
    return seconds(lambda: read_relations(nlp, (with_entities(nlp, s) for s in given))) / len(given)


def _call(nlp: Language, text: str) -> object:
    return nlp(text)._.relations


def _ask(nlp: Language, given: list[Sentence]) -> None:
    component: Any = nlp.get_pipe("quore_relation")
    for sentence in given:
        doc = with_entities(nlp, sentence)
        component.query(doc, pairs(doc))


def _tuples(docs: Iterable[Doc]) -> dict[str, dict[str, float]]:
    """For each text, the score of each tuple."""
    return {
        doc.text: {str(r.to_dict() | {"score": None}): r.score for r in doc._.relations}
        for doc in docs
    }
