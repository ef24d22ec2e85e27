"""What `spacy-quore fine-tune` gains on maintenance logs, and loses on general text.

python benchmarks/fine_tuning.py corpus/test.spacy
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import spacy
import srsly
import torch
import typer

from spacy_quore.cli.convert import read_gold
from spacy_quore.cli.pipelines import load_pipeline
from spacy_quore.fine_tuning.scores import score_gold
from spacy_quore.fine_tuning.training import STEPS

HERE = Path(__file__).parent
TRAIN, TEST = (HERE / f"data/maintenance-{split}.jsonl" for split in ("train", "test"))


def f1(nlp, docs):
    return {kind: round(100 * score.fscore, 1) for kind, score in score_gold(nlp, docs).items()}


def main(general: Path, output: Path = HERE / "results/fine_tuning.json"):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "spacy_quore", "fine-tune", TRAIN, folder]
        start = time.perf_counter()
        subprocess.run(command, check=True)
        seconds = time.perf_counter() - start
        tuned = spacy.load(folder)
    bundled, times = load_pipeline(None), os.times()
    results = {
        "steps": STEPS,
        "threads": torch.get_num_threads(),
        "seconds": round(seconds),
        "cpu_seconds": round(times.children_user + times.children_system),
    }
    for name, path in {"domain": TEST, "general": general}.items():
        docs = read_gold([path], bundled)
        scores = {"bundled": f1(bundled, docs), "tuned": f1(tuned, docs)}
        results[name] = {"file": path.name, "sentences": len(docs), **scores}
    srsly.write_json(output, results)
    print(output.read_text(encoding="utf-8"))


if __name__ == "__main__":
    typer.run(main)
