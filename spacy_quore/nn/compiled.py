"""The encoder and the query layers in int8 under ONNX Runtime, which is how a CPU predicts.

A graph is exported from the torch modules and holds no weights, so it serves every model of its
shape. Each call reads one sentence, so no result depends on the batch.
"""

import hashlib
import platform
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from . import weights
from .encoder import WordEncoder
from .pieces import PieceReader
from .query_layers import QueryLayers
from .weights import Network

Tensors = Mapping[str, Tensor]

# All that decides an encoder's arithmetic, beside the shapes of its weights.
_ARITHMETIC = ("model_type", "num_attention_heads", "hidden_act", "layer_norm_eps")


def graph_name(tensors: Tensors, config: Mapping[str, Any] | None = None) -> str:
    """tensors: as `weights.quantize` gives them. config: an encoder's."""
    shapes = sorted((name, *tensor.shape) for name, tensor in tensors.items())
    arithmetic = [config.get(key) for key in _ARITHMETIC] if config else []
    digest = hashlib.sha256(repr([shapes, arithmetic]).encode()).hexdigest()
    return f"{'encoder' if config else 'layers'}-{digest[:12]}.onnx"


def load(kind: type[Network], data: bytes, graphs: Mapping[str, Path]) -> nn.Module | None:
    """The stored network on its graph, or None if there is no graph for its shape."""
    settings, tensors = weights.read(data)
    if kind is WordEncoder:
        tensors = weights.quantize(tensors)
        path = graphs.get(graph_name(tensors, settings["config"]))
        return CompiledEncoder(Session(path, tensors), **settings) if path else None
    prefix = "layers."
    own = {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
    own = weights.quantize(own)
    if path := graphs.get(graph_name(own)):
        network = weights.load(kind, data).eval().requires_grad_(False)
        network.layers = CompiledLayers(Session(path, own), network.settings["width"])
        return network
    return None


class Session:
    """A graph with its weights. It runs on the caller's thread, so it survives a fork."""

    def __init__(self, graph: Path, tensors: Tensors) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        if _products_saturate():
            tensors = weights.seven_bits(tensors)
        self._arrays = [tensor.numpy() for tensor in tensors.values()]  # The session borrows them.
        self._values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, self._arrays))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
        options.add_external_initializers(list(tensors), self._values)
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Slower than the two steps that it fuses.
        )
        self._inputs = [value.name for value in self._session.get_inputs()]

    def __call__(self, *inputs: numpy.ndarray) -> numpy.ndarray:
        return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]


class CompiledEncoder(PieceReader):
    def __init__(self, session: Session, **settings: Any) -> None:
        super().__init__(**settings)
        self.session = session
        self.width: int = settings["config"]["hidden_size"]

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        vectors = numpy.zeros((len(sentences), max(map(len, sentences)), self.width), "float32")
        for row, words in zip(vectors, sentences, strict=True):
            pieces = numpy.array(self.pieces(words, (), self.room), dtype="int64")[:, None]
            row[: len(words)] = self.session(*pieces, numpy.arange(len(words), dtype="int64"))[0]
        return torch.from_numpy(vectors)


class CompiledLayers(QueryLayers):
    def __init__(self, session: Session, width: int) -> None:
        nn.Module.__init__(self)
        self.session, self.width = session, width
        self.project = nn.Sequential()  # The graph does it.

    def read(
        self, projected: Tensor, mask: Tensor, rows: Tensor, roles: Tensor, distances: Tensor
    ) -> Tensor:
        by_sentence = defaultdict(list)
        for query, row in enumerate(rows.tolist()):
            by_sentence[row].append(query)
        lengths = mask.sum(dim=1).tolist()
        vectors, marks = projected.numpy(), (roles.numpy(), distances.numpy())
        states = numpy.zeros((*roles.shape, self.width), "float32")
        for row, queries in by_sentence.items():
            length = lengths[queries[0]]
            inputs = (mark[queries, :length] for mark in marks)
            states[queries, :length] = self.session(vectors[row : row + 1, :length], *inputs)
        return torch.from_numpy(states)


def _products_saturate() -> bool:
    """Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which full weights overflow."""
    return platform.machine().lower() in ("x86_64", "amd64") and not torch.cpu._is_vnni_supported()
