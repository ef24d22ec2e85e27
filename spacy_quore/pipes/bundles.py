"""The weights that ship in the package: for each language, one encoder and a head for each pipe."""

from pathlib import Path
from typing import Any

import srsly
from thinc.api import Model

from ..layers import encoder
from ..nn import weights

FOLDER = Path(__file__).parent.parent / "weights"
ENCODER_CONFIG = {
    "@architectures": "spacy_quore.SentenceEncoder.v1",
    "name": "sentence-transformers/all-MiniLM-L6-v2",
}
_HOW_TO_TRAIN = "Train your own with `spacy train` (docs/training.md) and open it with spacy.load."


def load(model: Model, *, language: str, factory: str) -> dict[str, Any]:
    """Give a model the bundled weights, and return what its pipe learned beside them."""
    folder = FOLDER / language
    if not (folder / f"{factory}.json").exists():
        bundled = ", ".join(sorted(path.parent.name for path in FOLDER.glob(f"*/{factory}.json")))
        raise ValueError(
            f"{factory} has no bundled weights for the language {language!r}, only for: "
            f"{bundled}. {_HOW_TO_TRAIN}"
        )
    cfg = srsly.read_json(folder / f"{factory}.json")
    if [node.name for node in model.walk()] != [cfg.pop("model"), encoder.NAME]:
        raise ValueError(
            f"This {factory} has no weights, and the bundled ones fit only the default model. "
            + _HOW_TO_TRAIN
        )
    model.shims[0].from_disk(folder / f"{factory}.safetensors")
    model.get_ref("tok2vec").shims[0].from_disk(folder / "encoder.safetensors")
    return cfg


def save(model: Model, cfg: dict[str, Any], *, folder: Path, factory: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    layers: dict[str, Any] = {factory: model, "encoder": model.get_ref("tok2vec")}
    for name, layer in layers.items():
        data = weights.dump(layer.shims[0].trainable(), int8=True)
        (folder / f"{name}.safetensors").write_bytes(data)
    srsly.write_json(folder / f"{factory}.json", {"model": model.name, **cfg})
