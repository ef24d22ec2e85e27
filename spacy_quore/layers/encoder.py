"""A tok2vec layer that encodes each sentence on its own."""

from collections.abc import Callable
from typing import Any, cast
from weakref import WeakKeyDictionary

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..nn.batching import by_length, run_batches, scaled
from ..nn.encoder import WordEncoder
from ..nn.precision import mixed_precision
from ..windows import windows
from .shim import NetworkShim, by_doc, use_one_thread_in_workers

NAME = "sentence_encoder"
_BATCH_PIECES = 1024

# The latest batch's vectors, so that pipes with the same encoder weights encode a sentence once.
_latest: WeakKeyDictionary[Doc, tuple[Any, Floats2d]] = WeakKeyDictionary()


@registry.architectures("spacy_quore.SentenceEncoder.v1")
def build_sentence_encoder(
    name: str | None, masking: float = 0.05, learn_rate_scale: float = 0.15
) -> Model[list[Doc], list[Floats2d]]:
    """name: a Hugging Face encoder or its folder, read only when training starts; or null, if the
        weights come through a pipe's `from_bundle` or `from_pipeline`.
    masking: the share of word pieces that training hides.
    learn_rate_scale: the encoder's learning rate, as a share of the optimizer's.
    """

    shim = NetworkShim(WordEncoder, learn_rate_scale=learn_rate_scale)
    attrs = {"settings": {"name": name, "masking": masking}}
    return Model(NAME, _forward, init=_initialize, dims={"nO": None}, attrs=attrs, shims=[shim])


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    if model.attrs["settings"]["name"] is not None:
        network = WordEncoder.pretrained(**model.attrs["settings"])
        cast(NetworkShim, model.shims[0]).reset(network)
        model.set_dim("nO", network.width, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    use_one_thread_in_workers()
    shim = cast(NetworkShim, model.shims[0])
    if not is_train:
        return _predict(shim, docs), lambda d_vectors: []
    network = shim.trainable()
    network.masking = model.attrs["settings"]["masking"]  # Adopted weights bring their own.
    vectors = _encode(network, docs)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(xp2torch(model.ops.xp.concatenate(d_vectors), device=shim.device))
        return []

    return by_doc(vectors.detach(), docs), backprop


def _predict(shim: NetworkShim, docs: list[Doc]) -> list[Floats2d]:
    keys = [(shim.fingerprint, doc.to_array(["ORTH", "SENT_START"]).tobytes()) for doc in docs]
    known = [_latest.get(doc) for doc in docs]
    shared = [entry[1] for entry, key in zip(known, keys, strict=True) if entry and entry[0] == key]
    if len(shared) == len(docs):
        return shared
    _latest.clear()
    with torch.no_grad():
        vectors = by_doc(_encode(shim.frozen(), docs), docs)
    if shim.fingerprint:
        _latest.update(zip(docs, zip(keys, vectors, strict=True), strict=True))
    return vectors


def _encode(network: WordEncoder, docs: list[Doc]) -> Tensor:
    """(all the Docs' tokens, width), zero for white space."""
    parts, tokens = [], 0
    for doc in docs:
        parts += [(window, tokens) for window in windows(doc)]
        tokens += len(doc)
    vectors = torch.zeros(tokens, network.width, device=network.device)

    def run(batch: list[int]) -> None:
        members = [parts[index] for index in batch]
        with mixed_precision(network.device):
            states = network([window.words for window, _ in members])
        cells = [
            (row * states.shape[1] + position, offset + window.tokens[position])
            for row, (window, offset) in enumerate(members)
            for position in window.core
        ]
        origins, destinations = torch.tensor(cells, device=network.device).unbind(1)
        vectors.index_copy_(0, destinations, states.flatten(0, 1).index_select(0, origins))

    lengths = [min(sum(network.lengths(window.words)), network.room) + 2 for window, _ in parts]
    batches = list(by_length(lengths, budget=scaled(_BATCH_PIECES, network.device)))
    run_batches(run, batches, network.device)
    return vectors
