"""Exporting the graphs that `compiled` runs. This needs the `train` extra."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import weights
from .compiled import graph_name
from .encoder import WordEncoder
from .query_layers import QueryLayers
from .weights import Network

_SCALE = weights.SCALE.removeprefix(".")
_LARGE_TABLE = 1_000_000
_DEVIATIONS = 5


def export(kind: type[Network], data: bytes) -> tuple[str, bytes]:
    """The file name and content of the graph for a stored encoder, or for a head's layers."""
    import onnx

    network: Any = weights.load(kind, data).eval()
    is_encoder = kind is WordEncoder
    network = network if is_encoder else network.layers
    tensors = weights.quantize(network.state_dict())
    for parameter in network.parameters():
        parameter.data = torch.randn_like(parameter)  # The exporter would merge equal weights.
    layers = dict(network.named_modules())
    for before, (name, layer) in zip([None, *layers.values()], layers.items(), strict=False):
        if f"{name}.weight{weights.SCALE}" not in tensors:
            continue
        if isinstance(layer, nn.Embedding):
            network.set_submodule(name, _Rows(layer))
        elif is_encoder or name.startswith("project"):
            network.set_submodule(name, _Whole(layer))
        elif isinstance(before, nn.LayerNorm):
            network.set_submodule(name, _AfterNorm(layer, before))
        else:
            network.set_submodule(name, _ByRow(layer))
    entry = _OneSentence(network) if is_encoder else _Queries(network)
    with warnings.catch_warnings(action="ignore"):
        # Optimizing would fold weights into constants. The runtime does it once it has them.
        program: Any = torch.onnx.export(
            entry.eval(),
            entry.example,
            dynamic_shapes=entry.shapes,
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    model = program.model_proto
    _remove_weights(model.graph, tensors, onnx.TensorProto.EXTERNAL)
    for item in (model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        item.ClearField("metadata_props")  # Stack traces, with the exporting machine's paths.
    config = network.settings["config"] if is_encoder else None
    return graph_name(tensors, config), model.SerializeToString()


def _remove_weights(graph: Any, tensors: dict[str, Tensor], external: int) -> None:
    """Leave each weight's place, under the name that it is stored by."""
    names = {
        tensor.name: tensor.name.removeprefix("network.").replace(_SCALE, "weight" + weights.SCALE)
        for tensor in graph.initializer
        if tensor.name.startswith("network.")
    }
    names = {old: new for old, new in names.items() if new in tensors}
    if missing := set(tensors) - set(names.values()):
        raise ValueError(f"The exporter did not keep these weights as they are: {sorted(missing)}")
    for tensor in graph.initializer:
        if tensor.name in names:
            tensor.name = names[tensor.name]
            tensor.ClearField("raw_data")
            tensor.data_location = external
            tensor.external_data.add(key="location", value="weights")
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    for value in graph.value_info:
        value.name = names.get(value.name, value.name)
        value.ClearField("metadata_props")


class _OneSentence(nn.Module):
    def __init__(self, network: WordEncoder) -> None:
        super().__init__()
        self.network = network
        network.transformer.set_attn_implementation("eager")
        self.example = (*(torch.ones(1, 9, dtype=torch.long) for _ in range(3)), torch.arange(5))
        self.shapes = (*[{1: "pieces"}] * 3, {0: "words"})

    def forward(self, pieces: Tensor, owners: Tensor, cases: Tensor, words: Tensor) -> Tensor:
        return self.network.encode(pieces, owners, cases, words)[0]


class _Queries(nn.Module):
    """Queries of one sentence."""

    def __init__(self, network: QueryLayers) -> None:
        super().__init__()
        self.network = network
        marks = (torch.ones(3, 7, dtype=torch.long), torch.ones(3, 7, 4, dtype=torch.long))
        self.example = (torch.ones(1, 7, network.input_width), *marks)
        self.shapes = ({1: "words"}, *[{0: "queries", 1: "words"}] * 2)

    def forward(self, vectors: Tensor, roles: Tensor, distances: Tensor) -> Tensor:
        return self.network.attend(self.network.project(vectors), None, roles, distances)


class _Int8(nn.Module):
    weight: Tensor

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.register_buffer("weight", torch.randint(-127, 127, layer.weight.shape).char())
        self.register_buffer(_SCALE, torch.rand(len(layer.weight)))
        self.bias: Any = getattr(layer, "bias", None)

    @property
    def scale(self) -> Tensor:
        return self.get_buffer(_SCALE)

    def product(self, operator: str, input: Tensor, *more: Tensor | None) -> Tensor:
        shape = [*input.shape[:-1], len(self.weight)]
        return torch.onnx.ops.symbolic(
            f"com.microsoft::{operator}",
            [input, self.weight.T, *more],
            dtype=torch.float32,
            shape=shape,
            version=1,
        )


class _Rows(_Int8):
    """An embedding table."""

    def forward(self, ids: Tensor) -> Tensor:
        if self.weight.numel() < _LARGE_TABLE:  # The runtime works this table out once.
            return functional.embedding(ids, self.weight * self.scale[:, None])
        return functional.embedding(ids, self.weight) * functional.embedding(
            ids, self.scale[:, None]
        )


class _Whole(_Int8):
    """A linear layer that rounds its input with one scale, so it may see only one sentence."""

    def forward(self, input: Tensor) -> Tensor:
        return self.product("DynamicQuantizeMatMul", input, self.scale, None, self.bias)


class _ByRow(_Int8):
    """A linear layer with a scale for each word, so that no query changes another's answer."""

    def forward(self, input: Tensor) -> Tensor:
        peak = input.abs().amax(dim=-1, keepdim=True) + 1e-12
        return self.rounded_product(input / peak, torch.tensor(1.0), None) * peak + self.bias

    def rounded_product(self, input: Tensor, peak: Tensor, bias: Tensor | None) -> Tensor:
        step, zero = peak / 127, torch.tensor(128, dtype=torch.uint8)
        rounded = torch.onnx.ops.symbolic(
            "QuantizeLinear", [input, step, zero], dtype=torch.uint8, shape=input.shape
        )
        return self.product("MatMulIntegerToFloat", rounded, step, self.scale, zero, None, bias)


class _AfterNorm(_ByRow):
    """Normalized words all have one size, so a fixed scale does, and is faster."""

    def __init__(self, layer: nn.Linear, norm: nn.LayerNorm) -> None:
        super().__init__(layer)
        self.peak = lambda: (_DEVIATIONS * norm.weight.abs() + norm.bias.abs()).max()

    def forward(self, input: Tensor) -> Tensor:
        return self.rounded_product(input, self.peak(), self.bias)
