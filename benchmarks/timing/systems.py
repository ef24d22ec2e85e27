"""The systems that are timed. Building one loads it; calling it reads sentences."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, load_config, minibatch
from thinc.api import get_torch_default_device

from spacy_quore.layers.heads import Job

from .setting import ROOT, RUNS, sample, sample_in_runs

BOTH = ("quore_relation", "implicit_tuple")
OURS = "quore_relation"
WARM_UP = {"en": "The abbey lent a bell to the town in May.", "zh": "修道院把一口钟借给了小镇。"}

_BERT = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}


class Sentence(NamedTuple):
    text: str
    arguments: Sequence[tuple[int, int]] = ()  # Characters, for systems that must be given them.


Reader = Callable[[Sequence[Sentence]], object]


@dataclass(frozen=True)
class System:
    build: Callable[[str], Reader]
    sentences: int  # In a round on each corpus, for two cores.
    needs: tuple[str, ...] = ()
    rules: bool = False  # Those are for English and the CPU alone.
    given_arguments: bool = False
    sample: Callable[[Sequence[str], int, int], list[str]] = sample


def pipeline(lang: str, factories: Sequence[str] = BOTH[:1], **config: Any) -> Language:
    nlp = spacy.blank(lang)
    for factory in factories:
        nlp.add_pipe(factory, config=config)
    nlp(with_entities(nlp, warm_up(lang)))
    return nlp


def query_encoder(lang: str) -> Language:
    """The paper's model with untrained heads, since training does not change its speed."""
    config = load_config(ROOT / "configs/paper/query_encoder.cfg")
    model = {**config["components"]["quore_relation"]["model"], "name": _BERT[lang]}
    nlp = spacy.blank(lang)
    pipe: Any = nlp.add_pipe("quore_relation", config={"model": model, "arguments": "ents"})
    pipe.model.initialize(X=Job("loss", [], [], []))
    nlp(with_entities(nlp, warm_up(lang)))
    return nlp


def warm_up(lang: str) -> Sentence:
    return Sentence(WARM_UP[lang], [(0, 3), (len(WARM_UP[lang]) - 4, len(WARM_UP[lang]) - 1)])


def read_relations(nlp: Language, texts: Iterable[str | Doc]) -> int:
    return sum(len(doc._.relations) for doc in nlp.pipe(texts))


def with_arguments(nlp: Language, texts: Iterable[str]) -> list[Sentence]:
    """The arguments that our proposer finds stand in for those that a user would bring."""
    sentences = []
    for doc in nlp.pipe(texts):
        spans = filter_spans(span for relation in doc._.relations for span in relation.arguments)
        sentences.append(Sentence(doc.text, [(s.start_char, s.end_char) for s in spans]))
    return sentences


def with_entities(nlp: Language, sentence: Sentence) -> Doc:
    doc = nlp.make_doc(sentence.text)
    spans = (doc.char_span(start, end, "ARGUMENT") for start, end in sentence.arguments)
    doc.set_ents([span for span in spans if span])
    return doc


def pairs(doc: Doc) -> list[tuple[Span, ...]]:
    return list(permutations(doc.ents, 2))


def _ours(lang: str) -> Reader:
    nlp = pipeline(lang)
    return lambda sentences: read_relations(nlp, (sentence.text for sentence in sentences))


def _textacy(lang: str) -> Reader:
    from textacy.extract import subject_verb_object_triples

    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])  # It uses neither.
    return lambda sentences: [
        list(subject_verb_object_triples(doc)) for doc in nlp.pipe(s.text for s in sentences)
    ]


def _triplet_extract(lang: str) -> Reader:
    from triplet_extract import OpenIEExtractor

    extractor = OpenIEExtractor()
    return lambda sentences: extractor.extract_batch([s.text for s in sentences], progress=False)


def _bert(lang: str) -> Reader:
    from transformers import AutoModel, AutoTokenizer

    device = get_torch_default_device()
    tokenizer = AutoTokenizer.from_pretrained(_BERT[lang])
    model = AutoModel.from_pretrained(_BERT[lang], dtype=torch.float32, add_pooling_layer=False)
    model.eval().to(device)

    @torch.inference_mode()
    def read(sentences: Sequence[Sentence]) -> None:
        pieces = tokenizer([s.text for s in sentences], truncation=True)["input_ids"]
        size = min(max(len(pieces) // RUNS, 1), 128)
        for batch in minibatch(sorted(pieces, key=len), size):
            inputs = tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(device)
            model(**inputs).last_hidden_state[0, 0, 0].item()  # Waits for a GPU.

    return read


def _quore(lang: str) -> Reader:
    nlp = query_encoder(lang)
    return lambda sentences: read_relations(nlp, (with_entities(nlp, s) for s in sentences))


SYSTEMS = {
    OURS: System(_ours, 1000),
    "textacy": System(_textacy, 1000, ("textacy", "en_core_web_sm"), rules=True),
    "triplet-extract": System(
        _triplet_extract, 12, ("triplet_extract", "en_core_web_sm"), rules=True
    ),
    "BERT-base, a pass a sentence": System(_bert, 96, sample=sample_in_runs),
    "QuORE, a pass an argument pair": System(_quore, 8, given_arguments=True),
}
