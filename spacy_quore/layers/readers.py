"""The papers' own models, which read words and so need no tok2vec layer."""

from collections.abc import Callable
from typing import Any, cast

import torch
from spacy.util import registry
from thinc.api import Model

from ..nn.batching import by_length, in_order, run_batches, scaled
from ..nn.precision import mixed_precision
from ..nn.query_encoder import QueryEncoder
from ..nn.quore_heads import HeadChoice
from ..nn.seq2seq import Seq2Seq
from ..nn.templates import TemplateName
from ..nn.weights import Network
from .heads import Job
from .shim import NetworkShim, use_one_thread_in_workers

_BATCH_WORDS = 2048


@registry.architectures("spacy_quore.QueryEncoder.v1")
def build_query_encoder(
    name: str, template: TemplateName = "qm", heads: HeadChoice = "both", max_pieces: int = 512
) -> Model[Job, list]:
    """name: a Hugging Face encoder or its folder, read only when training starts.
    template: how the arguments are written as a query.
    heads: SSE alone, QASL alone, or both under the selector.
    max_pieces: the most word pieces in one pass, if the encoder can take as many.
    """
    return _build(QueryEncoder, name=name, template=template, heads=heads, max_pieces=max_pieces)


@registry.architectures("spacy_quore.Seq2Seq.v1")
def build_seq2seq(
    width: int = 500, depth: int = 2, dropout: float = 0.33, beam: int = 10
) -> Model[Job, list]:
    """width, depth, dropout: those of the encoder and the decoder.
    beam: the most tuples to write for a sentence.
    """
    return _build(Seq2Seq, width=width, depth=depth, dropout=dropout, beam=beam)


def _build(kind: type[Network], **settings: Any) -> Model[Job, list]:
    attrs, shims = {"settings": settings}, [NetworkShim(kind)]
    return Model(kind.__name__, _forward, init=_initialize, attrs=attrs, shims=list(shims))


def _initialize(model: Model, X: Job, Y: Any = None) -> None:
    """X: the "loss" job of all the training data."""
    shim = cast(NetworkShim, model.shims[0])
    shim.reset(shim.kind.untrained(X.items, **model.attrs["settings"]))


def _forward(model: Model, job: Job, is_train: bool) -> tuple[list, Callable]:
    use_one_thread_in_workers()
    shim = cast(NetworkShim, model.shims[0])
    method = getattr(shim.trainable() if is_train else shim.frozen(), job.task)

    def run(batch: list[int]) -> Any:
        with mixed_precision(shim.device):
            return method([job.items[index] for index in batch], **job.options)

    lengths = [len(window) for window in job.windows]
    batches = list(by_length(lengths, budget=scaled(_BATCH_WORDS, shim.device)))
    with torch.set_grad_enabled(is_train):
        outputs = run_batches(run, batches, shim.device)

    def backprop(scale: float) -> None:
        for loss in outputs:
            (loss * scale).backward()

    if is_train:
        return [loss.item() for loss in outputs], backprop
    return in_order(batches, outputs), backprop
