"""What a run is given: its size, its hardware and its texts."""

import os
import platform
import random
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from statistics import median
from typing import Any

import srsly
import torch

from spacy_quore.corpora.chinese.texts import SAOKE_TEST, read_texts
from spacy_quore.corpora.treebank import unescape
from spacy_quore.layers.shim import BUNDLES
from spacy_quore.nn.precision import wants_float32

ROOT = Path(__file__).parent.parent.parent
DOWNLOADS = ROOT / "assets" / "downloads"
CORPORA = {"CaRB test": "en", "LSOIE-wiki test": "en", "SAOKE test": "zh"}
PROSE = {"en": "LSOIE-wiki test", "zh": "SAOKE test"}

RUNS = 6

Row = dict[str, Any]

_PACKAGES = ("spacy", "torch", "transformers", "onnxruntime", "textacy", "triplet-extract", "ray")


@dataclass(frozen=True)
class Setting:
    cores: int
    quick: bool = False
    gpu_id: int = -1

    @property
    def on_gpu(self) -> bool:
        return self.gpu_id >= 0

    @property
    def rounds(self) -> int:
        return 1 if self.quick else 3

    @property
    def languages(self) -> list[str]:
        return [lang for lang in PROSE if (BUNDLES / lang / "quore_relation.json").exists()]

    def size(self, sentences: int) -> int:
        return max(sentences // 20, 2) if self.quick else sentences

    def prose(self, lang: str, sentences: int) -> list[str]:
        return sample(read_corpus(PROSE[lang]), self.size(sentences))

    def median_seconds(self, work: Callable[[], object]) -> float:
        return median(seconds(work) for _ in range(self.rounds))

    def describe(self) -> Row:
        versions = {package.name: package.version for package in distributions()}
        return {
            "processor": _processor(),
            "cores": self.cores,
            "instructions": torch.backends.cpu.get_cpu_capability(),
            "VNNI": torch.cpu._is_vnni_supported(),
            "bfloat16": torch.cpu._is_avx512_bf16_supported(),
            "GPU": torch.cuda.get_device_name(self.gpu_id) if self.on_gpu else None,
            "system": f"{platform.system()} {platform.machine()}",
            "python": platform.python_version(),
            **{name: versions.get(name) for name in _PACKAGES},
            "float32": wants_float32(),
            "quick": self.quick,
        }


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def threads(count: int) -> dict[str, str]:
    """The environment of a new process that is to use so many."""
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
    return dict.fromkeys(names, str(count))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if platform.system() == "Linux" else os.cpu_count() or 1


@cache
def read_corpus(name: str) -> list[str]:
    """Its distinct sentences."""
    if name == "CaRB test":
        texts = (DOWNLOADS / "carb/test.txt").read_text(encoding="utf-8").splitlines()
    elif name == "LSOIE-wiki test":
        entries: Any = srsly.read_json(DOWNLOADS / "quore-lsoie-wiki/LS_WIKI_TEST_QM.json")
        texts = [entry["passage"] for entry in entries.values()]
    else:
        texts = list(read_texts(DOWNLOADS, SAOKE_TEST))
    return list(dict.fromkeys(unescape(text).strip() for text in texts))


def sample(texts: Sequence[str], size: int, turn: int = 0) -> list[str]:
    """Evenly spaced by length, so that a small sample costs what the whole does; then shuffled.

    Each turn takes the neighbours of the one before.
    """
    ranked, size = sorted(texts, key=len), min(size, len(texts))
    places = ((2 * index + 1) * len(ranked) // (2 * size) + turn for index in range(size))
    chosen = [ranked[place % len(ranked)] for place in places]
    random.Random(0).shuffle(chosen)
    return chosen


def sample_in_runs(texts: Sequence[str], size: int, turn: int = 0) -> list[str]:
    """Runs of like lengths, which fill batches with as little padding as a large corpus would."""
    run = max(min(size, len(texts)) // RUNS, 1)
    return [text for step in range(run) for text in sample(texts, RUNS, step - run // 2)]


def _processor() -> str:
    if platform.system() == "Darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
