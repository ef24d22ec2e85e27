"""Models that put one of the networks on any tok2vec layer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, cast

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, xp2torch
from thinc.types import Floats2d

from ..nn.batching import by_length, in_order, pad, run_batches, scaled
from ..nn.encode_once import EncodeOnce
from ..nn.precision import mixed_precision
from ..nn.span_pairs import SpanPairs
from ..nn.weights import Network
from ..windows import Window
from .shim import NetworkShim, by_doc, use_one_thread_in_workers

Tok2Vec = Model[list[Doc], list[Floats2d]]
_BATCH_WORDS = 1024


@dataclass
class Job:
    """A model's input. `task` names the network's method, which gets one item for each window.

    The output is one result for each window; for "loss", one number for each inner batch.
    """

    task: Literal["extract", "answer", "write", "loss"]
    docs: list[Doc]
    windows: list[Window]
    items: Sequence[Any]
    options: dict[str, Any] = field(default_factory=dict)


@registry.architectures("spacy_quore.EncodeOnce.v1")
def build_encode_once(
    tok2vec: Tok2Vec, width: int = 192, depth: int = 2, dropout: float = 0.1
) -> Model[Job, list]:
    """width, depth, dropout: those of the query layers."""
    return _build(tok2vec, EncodeOnce, width=width, depth=depth, dropout=dropout)


@registry.architectures("spacy_quore.SpanPairs.v1")
def build_span_pairs(
    tok2vec: Tok2Vec,
    width: int = 128,
    depth: int = 2,
    dropout: float = 0.1,
    loss_weight: float = 1.0,
) -> Model[Job, list]:
    """width, depth, dropout: those of the query layers and the decoder.
    loss_weight: this pipe's say in an encoder that it shares.
    """
    model = _build(tok2vec, SpanPairs, width=width, depth=depth, dropout=dropout)
    model.attrs["loss_weight"] = loss_weight
    return model


def _build(tok2vec: Tok2Vec, kind: type[Network], **settings: Any) -> Model[Job, list]:
    return Model(
        kind.__name__,
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"settings": settings, "loss_weight": 1.0},
        shims=[NetworkShim(kind)],
    )


def _initialize(model: Model, X: Job, Y: Any = None) -> None:
    """X: the "loss" job of all the training data."""
    tok2vec, shim = model.get_ref("tok2vec"), cast(NetworkShim, model.shims[0])
    tok2vec.initialize(X=X.docs[:10])
    settings = {"input_width": tok2vec.get_dim("nO"), **model.attrs["settings"]}
    shim.reset(shim.kind.untrained(X.items, **settings))


def _forward(model: Model, job: Job, is_train: bool) -> tuple[list, Callable]:
    use_one_thread_in_workers()
    shim = cast(NetworkShim, model.shims[0])
    arrays, backprop_tok2vec = model.get_ref("tok2vec")(job.docs, is_train)
    vectors = xp2torch(model.ops.xp.concatenate([a for a in arrays if len(a)]), device=shim.device)
    method = getattr(shim.trainable() if is_train else shim.frozen(), job.task)
    starts = dict(zip(job.docs, accumulate(map(len, job.docs), initial=0), strict=False))
    firsts = [starts[window.sentence.doc] + window.tokens[0] for window in job.windows]
    # A listener with nothing to listen to gives zeros, or rows for other tokens, and no error.
    if list(map(len, arrays)) != list(map(len, job.docs)) or not vectors[firsts].any(dim=1).all():
        raise ValueError(
            "This pipe listens to an encoder that has not run on the Doc's present tokens. "
            "Enable that component, run it first, and do not retokenize in between."
        )

    def run(batch: list[int]) -> Any:
        members = [job.windows[index] for index in batch]
        rows = [[starts[w.sentence.doc] + token for token in w.tokens] for w in members]
        tokens = pad(rows, value=-1, device=shim.device)
        with mixed_precision(shim.device):
            padded = torch.nn.functional.embedding(tokens.clamp(min=0), vectors)
            return method(padded, tokens >= 0, [job.items[i] for i in batch], **job.options)

    vectors.requires_grad_(is_train)
    lengths = [len(window) for window in job.windows]
    batches = list(by_length(lengths, budget=scaled(_BATCH_WORDS, shim.device)))
    with torch.set_grad_enabled(is_train):
        outputs = run_batches(run, batches, shim.device)
    if not is_train:
        return in_order(batches, outputs), lambda d_results: None

    def backprop(scale: float) -> None:
        if outputs:
            (torch.stack(outputs).sum() * scale * model.attrs["loss_weight"]).backward()
        # A shared encoder waits for its last listener, so a gradient is owed even if it is zero.
        gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad
        backprop_tok2vec(by_doc(gradient, job.docs))

    return [loss.item() for loss in outputs], backprop
