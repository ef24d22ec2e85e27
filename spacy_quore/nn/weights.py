"""A network as safetensors bytes, together with the settings that build it. Nothing is pickled."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

_SETTINGS = "__settings__"
SCALE = ".__scale__"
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
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    settings = torch.frombuffer(bytearray(json.dumps(network.settings), "utf-8"), dtype=torch.uint8)
    return safetensors.torch.save({_SETTINGS: settings, **(quantize(tensors) if int8 else tensors)})


def read(data: bytes) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The settings, and the tensors as they are stored."""
    tensors = safetensors.torch.load(data)
    settings = json.loads(tensors.pop(_SETTINGS).numpy().tobytes())
    return settings, {
        name: t.flatten() if name.endswith(SCALE) else t for name, t in tensors.items()
    }


def load(kind: type[Network], data: bytes, **changes: Any) -> Network:
    """changes: settings to replace."""
    settings, tensors = read(data)
    network = kind(**settings | changes)
    for name in [name for name in tensors if name.endswith(SCALE)]:
        matrix = name.removesuffix(SCALE)
        tensors[matrix] = tensors[matrix] * tensors.pop(name)[:, None]
    network.load_state_dict(tensors, assign=True)
    return network


def quantize(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Large matrices as int8, each with a scale for every row."""
    rounded = dict(tensors)
    for name, tensor in tensors.items():
        if (
            tensor.is_floating_point()
            and tensor.dim() == 2
            and tensor.numel() >= _SMALLEST_QUANTIZED
        ):
            scale = rounded[name + SCALE] = tensor.abs().amax(dim=1).clamp(min=1e-12) / 127
            rounded[name] = (tensor / scale[:, None]).round().to(torch.int8)
    return rounded


def seven_bits(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Quantized tensors at half their range."""
    halved = dict(tensors)
    for name in tensors:
        if name + SCALE in tensors and "embeddings" not in name:  # Those are never multiplied.
            halved[name] = (tensors[name] / 2).round().to(torch.int8)
            halved[name + SCALE] = tensors[name + SCALE] * 2
    return halved
