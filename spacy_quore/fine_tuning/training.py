"""Both pipes learn as listeners of one encoder, so the result still encodes a sentence once."""

import random
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from itertools import islice
from typing import cast

import spacy
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed, warmup_linear
from thinc.types import Generator

from ..layers.shim import NetworkShim
from ..pipes import bundles
from ..pipes.base import RelationPipe
from ..pipes.implicit_tuple import ImplicitTuple
from ..pipes.standalone import standalone
from .examples import labelled_examples, rehearsal_examples

STEPS = 150
LABELLED_PER_STEP = 16
REHEARSED_PER_STEP = 16
LEARN_RATE = 4e-4
ENCODER_LEARN_RATE_SCALE = 0.1
NEW_WORDS_LEARN_RATE_SCALE = 3.0  # Of implicit_tuple. It learns them sooner, but forgets more.


def fine_tuned(
    bundled: Language,
    docs: Sequence[Doc],
    *,
    steps: int = STEPS,
    seed: int = 0,
    on_step: Callable[[], object] = lambda: None,
) -> Language:
    """A new pipeline that has learned the Docs' relations.

    bundled: a blank pipeline with both pipes added. It stays as it is.
    """
    fix_random_seed(seed)
    labelled = labelled_examples(docs, bundled)
    rehearsed = rehearsal_examples(_general_texts(bundled, steps * REHEARSED_PER_STEP), bundled)
    nlp = _listening(bundled)
    implicit = cast(ImplicitTuple, nlp.get_pipe(ImplicitTuple.factory))
    if implicit.grow_vocabulary(labelled):
        cast(NetworkShim, implicit.model.shims[0]).learn_rate_scale = NEW_WORDS_LEARN_RATE_SCALE
    # The schedule starts and ends at 0, and neither should be one of the steps.
    rates = cast(Generator, warmup_linear(LEARN_RATE, steps // 10 + 1, steps + 1))
    optimizer = Adam(rates, L2=0.01, beta2=0.98, use_averages=False)
    own, general = _shuffled_forever(labelled), _shuffled_forever(rehearsed)
    for _ in range(steps):
        optimizer.step_schedules()
        batch = [*islice(own, LABELLED_PER_STEP), *islice(general, REHEARSED_PER_STEP)]
        nlp.update(batch, sgd=optimizer)
        on_step()
    return standalone(nlp)


def _general_texts(bundled: Language, most: int) -> list[str]:
    """Sentences of many genres, on which the model practises what it already knows."""
    path = files(__package__) / f"rehearsal.{bundled.lang}.txt"
    texts = path.read_text("utf-8").splitlines() if path.is_file() else []
    return random.sample(texts, min(len(texts), most))


def _listening(bundled: Language) -> Language:
    nlp = spacy.blank(bundled.lang or "")
    nlp.meta["name"] = "quore_tuned"
    settings = {"name": None, "learn_rate_scale": ENCODER_LEARN_RATE_SCALE}
    config = {"model": bundles.ENCODER_CONFIG | settings}
    encoder = cast(Tok2Vec, nlp.add_pipe("tok2vec", config=config)).model
    for name, original in bundled.pipeline:
        head = cast(NetworkShim, cast(RelationPipe, original).model.shims[0])
        model = dict(bundled.get_pipe_config(name)["model"])
        model["tok2vec"] = {
            "@architectures": "spacy.Tok2VecListener.v1",
            "width": head.frozen().settings["input_width"],
            "upstream": "tok2vec",
        }
        pipe = cast(RelationPipe, nlp.add_pipe(name, config={"model": model}))
        pipe.cfg = bundles.load(pipe.model, encoder, language=pipe.language, factory=name)
    return nlp


def _shuffled_forever(examples: list[Example]) -> Iterator[Example]:
    """Copies, since a batch can hold a sentence twice and the pipes tell Docs apart by identity."""
    while examples:
        for example in random.sample(examples, len(examples)):
            yield Example(example.predicted.copy(), example.reference)
