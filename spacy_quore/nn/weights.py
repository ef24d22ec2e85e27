"""A network as safetensors bytes, together with the settings that build it. Nothing is pickled."""

import json
from collections.abc import Sequence
from typing import Any, Self

import safetensors.torch
import torch
from torch import nn
from transformers.initialization import no_init_weights

_SETTINGS = "__settings__"
_SCALE = ".__scale__"
_SMALLEST_QUANTIZED = 20_000


class Network(nn.Module):
    """A module that `type(network)(**network.settings)` builds again."""

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @classmethod
    def untrained(cls, lessons: Sequence[Any], **settings: Any) -> Self:
        """A new network, ready to learn these lessons."""
        return cls(**settings)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def dump(network: Network, *, int8: bool = False) -> bytes:
    """With `int8`, large matrices are rounded, with one scale for each row."""
    settings = bytearray(json.dumps(network.settings), "utf-8")
    tensors = {_SETTINGS: torch.frombuffer(settings, dtype=torch.uint8)}
    for name, tensor in network.state_dict().items():
        if int8 and tensor.dim() == 2 and tensor.numel() >= _SMALLEST_QUANTIZED:
            scale = tensor.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name + _SCALE] = scale
            tensor = (tensor / scale).round().to(torch.int8)
        tensors[name] = tensor.contiguous()
    return safetensors.torch.save(tensors)


def load(kind: type[Network], data: bytes, **changes: Any) -> Network:
    """changes: settings to replace."""
    tensors = safetensors.torch.load(data)
    with no_init_weights():
        network = kind(**json.loads(tensors.pop(_SETTINGS).numpy().tobytes()) | changes)
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        matrix = name.removesuffix(_SCALE)
        tensors[matrix] = tensors[matrix] * tensors.pop(name)
    network.load_state_dict(tensors, assign=True)
    return network
