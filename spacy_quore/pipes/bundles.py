"""The weights that ship in the package: for each language, one encoder and a head for each pipe."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import srsly
from thinc.api import Model

from ..layers.encoder import NAME
from ..layers.shim import BUNDLES, NetworkShim
from ..nn import weights
from ..nn.export import export

ENCODER_CONFIG = {
    "@architectures": "spacy_quore.SentenceEncoder.v1",
    "name": "sentence-transformers/all-MiniLM-L6-v2",
}
_HOW_TO_TRAIN = "Train your own with `spacy train` (docs/training.md) and open it with spacy.load."


def load(model: Model, encoder: Model | None, *, language: str, factory: str) -> dict[str, Any]:
    """Give a model the bundled weights, and return what its pipe learned beside them."""
    folder = BUNDLES / language
    if not (folder / f"{factory}.json").exists():
        bundled = ", ".join(sorted(path.parent.name for path in BUNDLES.glob(f"*/{factory}.json")))
        raise ValueError(
            f"{factory} has no bundled weights for the language {language!r}, only for: "
            f"{bundled}. {_HOW_TO_TRAIN}"
        )
    cfg = srsly.read_json(folder / f"{factory}.json")
    if _describe(model) != cfg.pop("model") or encoder is None or not _is_default(encoder):
        raise ValueError(
            f"This {factory} has no weights, and the bundled ones fit only the default model "
            "with its default settings. " + _HOW_TO_TRAIN
        )
    model.shims[0].from_disk(folder / f"{factory}.safetensors")
    encoder.shims[0].from_disk(folder / "encoder.safetensors")
    return cfg


def save(pipes: Sequence[Any], folder: Path) -> None:
    """Write the pipes' heads and their one encoder."""
    encoders = {_quantized(pipe.model.get_ref("tok2vec")) for pipe in pipes}
    if len(encoders) != 1:
        raise ValueError(
            f"A bundle has one encoder, and this pipeline's relation pipes have {len(encoders)}. "
            "Train them together, as configs/en_joint.cfg does."
        )
    if stale := {path.stem for path in folder.glob("*.json")} - {pipe.factory for pipe in pipes}:
        raise ValueError(f"{folder} also holds {', '.join(stale)}, which needs its old encoder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "encoder.safetensors").write_bytes(encoders.pop())
    for pipe in pipes:
        (folder / f"{pipe.factory}.safetensors").write_bytes(_quantized(pipe.model))
        cfg = {"model": _describe(pipe.model), **pipe.cfg}
        srsly.write_json(folder / f"{pipe.factory}.json", cfg)


def save_graphs(pipes: Sequence[Any], folder: Path) -> None:
    """Write the graphs on which a CPU runs the pipes' weights."""
    models = [pipes[0].model.get_ref("tok2vec"), *(pipe.model for pipe in pipes)]
    graphs = dict(export(model.shims[0].kind, model.shims[0].to_bytes()) for model in models)
    for path in folder.glob("*.onnx"):
        path.unlink()
    for name, graph in graphs.items():
        (folder / name).write_bytes(graph)


def _describe(model: Model) -> dict[str, Any]:
    return {model.name: model.attrs.get("settings")}


def _is_default(encoder: Model) -> bool:
    """The default name stands for the language's bundled encoder, whatever that was cut from."""
    return encoder.name == NAME and encoder.attrs["settings"]["name"] in (
        ENCODER_CONFIG["name"],
        None,
    )


def _quantized(layer: Model) -> bytes:
    shim = layer.shims[0] if layer.shims else None
    if not isinstance(shim, NetworkShim):
        raise ValueError(f"A bundle needs spacy_quore.SentenceEncoder.v1, not {layer.name}.")
    return weights.dump(shim.trainable(), int8=True)
