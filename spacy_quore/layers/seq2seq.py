"""The paper's baseline, which reads words and so needs no tok2vec layer."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, cast

import torch
from spacy.util import registry
from thinc.api import Model

from ..nn.batching import by_length, in_order
from ..nn.seq2seq import Seq2Seq
from .heads import Job
from .shim import NetworkShim, use_one_thread_in_workers

NAME = Seq2Seq.__name__
_BATCH_WORDS = 2048


@registry.architectures("spacy_quore.Seq2Seq.v1")
def build_seq2seq(
    width: int = 500, depth: int = 2, dropout: float = 0.33, beam: int = 10
) -> Model[Job, list]:
    """width, depth, dropout: those of the encoder and the decoder.
    beam: the most tuples to write for a sentence.
    """
    attrs = {"settings": {"width": width, "depth": depth, "dropout": dropout, "beam": beam}}
    return Model(NAME, _forward, init=_initialize, attrs=attrs, shims=[NetworkShim(Seq2Seq)])


def _initialize(model: Model, X: Job, Y: Any = None) -> None:
    """X: the "loss" job of all the training data."""
    network = Seq2Seq(
        sources=_vocabulary(lesson.words for lesson in X.items),
        targets=_vocabulary(p for lesson in X.items for parts in lesson.tuples for p in parts),
        **model.attrs["settings"],
    )
    cast(NetworkShim, model.shims[0]).reset(network)


def _vocabulary(texts: Iterable[Iterable[str]]) -> list[str]:
    """A word that was seen once stays unknown, which teaches the network what to do with those."""
    counts = Counter(word.lower() for words in texts for word in words)
    return sorted(word for word, count in counts.items() if count > 1)


def _forward(model: Model, job: Job, is_train: bool) -> tuple[list, Callable]:
    use_one_thread_in_workers()
    shim = cast(NetworkShim, model.shims[0])
    method = getattr(shim.trainable() if is_train else shim.frozen(), job.task)
    batches = list(by_length([len(window) for window in job.windows], budget=_BATCH_WORDS))
    with torch.set_grad_enabled(is_train):
        outputs = [method([job.items[i] for i in batch], **job.options) for batch in batches]

    def backprop(scale: float) -> None:
        for loss in outputs:
            (loss * scale).backward()

    if is_train:
        return [loss.item() for loss in outputs], backprop
    return in_order(batches, outputs), backprop
