"""Thinc's handle on a network."""

import copy
import hashlib
import multiprocessing
import os
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Optimizer, PyTorchShim, get_torch_default_device, torch2xp

from ..nn import compiled, weights
from ..nn.precision import accelerate, freeze, wants_float32
from ..nn.weights import Network

BUNDLES = Path(__file__).parent.parent / "weights"
_IMPORTING_PROCESS = os.getpid()


class NetworkShim(PyTorchShim):
    """Stores safetensors in place of pickles, and builds the network from them only when needed."""

    def __init__(self, kind: type[Network], *, learn_rate_scale: float = 1.0) -> None:
        super().__init__(None)
        self.kind = kind
        self.learn_rate_scale = learn_rate_scale
        self._device = get_torch_default_device()
        self.reset()

    def reset(self, network: Network | None = None, stored: bytes = b"") -> None:
        self._model = None if network is None else self._place(network)
        self._frozen: Any = None
        self._flat: tuple[Any, Any] | None = None
        self._stored = stored
        # Equal for shims with equal weights; None once they have changed.
        self.fingerprint = hashlib.sha256(stored).digest() if stored else None

    @property
    def has_weights(self) -> bool:
        return self._model is not None or bool(self._stored)

    @property
    def device(self) -> torch.device:
        return self._device

    def trainable(self) -> Any:
        if self._model is None:
            self._model = self._load()
        if self._flat is None:
            self._flat = _flatten(self._model)
        return self._model.train()

    def frozen(self) -> Any:
        """A faster copy, for prediction."""
        if self._frozen is None and self._device.type == "cpu" and not wants_float32():
            self._frozen = compiled.load(self.kind, self.to_bytes(), _graphs())
        if self._frozen is None:
            network = self._load() if self._model is None else copy.deepcopy(self._model)
            network.zero_grad()
            self._frozen = freeze(network)
        return self._frozen

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._flat is None:
            return
        values, gradient = self._flat
        updated, _ = optimizer((self.id, "all"), values, gradient, lr_scale=self.learn_rate_scale)
        if updated is not values:
            values[:] = updated
        gradient.fill(0)
        self._frozen, self._stored, self.fingerprint = None, b"", None

    def to_device(self, device_type: str, device_id: int) -> None:
        self._device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self.reset(self._model, self._stored)

    def to_bytes(self) -> bytes:
        return self._stored or (b"" if self._model is None else weights.dump(self._model))

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self.reset(stored=bytes_data)
        return self

    def __getstate__(self) -> dict[str, Any]:
        built = dict.fromkeys(("_model", "_frozen", "_flat"))
        return {**vars(self), **built, "_stored": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _device=get_torch_default_device())

    def _load(self) -> Network:
        return self._place(weights.load(self.kind, self._stored))

    def _place(self, network: Network) -> Network:
        accelerate(network, self._device)
        return network.to(self._device)


def _graphs() -> dict[str, Path]:
    return {path.name: path for path in BUNDLES.glob("*/*.onnx")}


def _flatten(network: Network) -> tuple[Any, Any]:
    """Make the weights views of one array, and their gradients views of another. Thinc's optimizer
    then takes one step for all, where a step for each would keep a GPU waiting."""
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    values = torch.cat([parameter.data.flatten() for parameter in learning])
    gradients = torch.zeros_like(values)
    sizes = [parameter.numel() for parameter in learning]
    for parameter, value, gradient in zip(
        learning, values.split(sizes), gradients.split(sizes), strict=True
    ):
        parameter.data, parameter.grad = value.view_as(parameter), gradient.view_as(parameter)
    return torch2xp(values), torch2xp(gradients)


def by_doc(rows: torch.Tensor, docs: list[Doc]) -> list[Any]:
    """One array for each Doc, from a row for each of their tokens."""
    array: Any = torch2xp(rows)
    return [array[start:end] for start, end in pairwise(accumulate(map(len, docs), initial=0))]


def use_one_thread_in_workers() -> None:
    """A forked worker hangs in the thread pool that it inherits, and workers share the cores."""
    if multiprocessing.parent_process() is not None or os.getpid() != _IMPORTING_PROCESS:
        torch.set_num_threads(1)
