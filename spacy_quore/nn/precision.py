"""bfloat16 where the hardware has it, which makes matrix products about five times as fast."""

import os

import torch
from torch import Tensor, nn
from torch.nn import functional

_SMALLEST_CAST = 16_384  # In a smaller matrix, casting costs more than it saves.


def wants_float32() -> bool:
    """The slow and exact way, against which the others are measured."""
    return os.environ.get("SPACY_QUORE_FLOAT32") == "1"


def mixed_precision(device: torch.device) -> torch.autocast:
    """For a GPU. On a CPU, `accelerate` does this job."""
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and not wants_float32())


def lstm_precision(device: torch.device) -> torch.autocast:
    """For an LSTM on a CPU, which has no layers that `accelerate` could swap."""
    return torch.autocast("cpu", torch.bfloat16, enabled=_is_bfloat16_cpu(device))


def accelerate(network: nn.Module, device: torch.device) -> None:
    """Swap in the layers that are faster on this CPU, or swap them out. Weights stay the same."""
    on_cpu = device.type == "cpu"
    has_bfloat16 = _is_bfloat16_cpu(device)
    for layer in network.modules():
        if isinstance(layer, nn.Linear) and type(layer) in (nn.Linear, _BfloatLinear):
            worth_it = has_bfloat16 and layer.weight.numel() >= _SMALLEST_CAST
            layer.__class__ = _BfloatLinear if worth_it else nn.Linear
        elif type(layer) in (nn.Dropout, _ByteDropout):
            layer.__class__ = _ByteDropout if on_cpu else nn.Dropout


def freeze(network: nn.Module) -> nn.Module:
    """Ready a network for prediction alone, with its weights cast once and for all."""
    for layer in network.eval().requires_grad_(False).modules():
        if isinstance(layer, _BfloatLinear):
            layer.bfloat16()
    return network


def _is_bfloat16_cpu(device: torch.device) -> bool:
    return device.type == "cpu" and not wants_float32() and torch.cpu._is_avx512_bf16_supported()


class _BfloatLinear(nn.Linear):
    """Multiplies in bfloat16. oneDNN compiles a kernel for each new shape, which takes longer than
    the product itself, so the rows are padded to one of four sizes for each doubling."""

    def forward(self, input: Tensor) -> Tensor:
        rows = input.flatten(0, -2).bfloat16()
        step = max(1 << max(len(rows).bit_length() - 3, 0), 8)
        padded = functional.pad(rows, (0, 0, 0, -len(rows) % step)) if len(rows) % step else rows
        bias = None if self.bias is None else self.bias.bfloat16()
        output = functional.linear(padded, self.weight.bfloat16(), bias)
        return output[: len(rows)].to(input.dtype).view(*input.shape[:-1], self.out_features)


class _ByteDropout(nn.Dropout):
    """Draws one random byte for each value, which is four times as fast as torch's own."""

    def forward(self, input: Tensor) -> Tensor:
        dropped = round(self.p * 256)
        if not self.training or not dropped:
            return input
        noise = torch.empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = noise.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * (kept.view(torch.uint8).float() * (256 / (256 - dropped)))
