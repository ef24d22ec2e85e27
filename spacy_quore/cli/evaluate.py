"""The `evaluate` command: a pipeline on the English test sets, or on their dev counterparts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import srsly
import typer
from spacy.language import Language
from spacy.training import Corpus
from wasabi import msg

from ..corpora import peers
from ..corpora.benchmarks import read_benchie, read_carb, read_implicit, read_sentences
from ..corpora.held_out import HeldOut
from ..pipes.quore_relation import QuoreRelation
from ..scoring.benchie import score_benchie
from ..scoring.carb import score_carb
from ..scoring.queries import ask_all, score_queries
from ..scoring.systems import run_system
from .corpus import Assets
from .pipelines import Model, load_pipeline, relation_pipes

CURVE_THRESHOLD = 0.05
Scores = dict[str, dict[str, float]]


class Split(StrEnum):
    dev = "dev"
    test = "test"


def evaluate(
    corpus: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="From `convert-labelled`.")
    ],
    split: Split = Split.dev,
    model: Model = None,
    assets: Assets = Path("assets"),
    output: Annotated[Path | None, typer.Option(help="A JSON file for the scores.")] = None,
) -> None:
    """Score a pipeline on the model-labelled data, CaRB and (for test) BenchIE."""
    nlp, downloads = load_pipeline(model), assets / "downloads"
    scores = {
        "model-labelled": _labelled(nlp, corpus / f"{split}.spacy"),
        "model-labelled, written": _labelled(nlp, corpus / f"{split}-written.spacy"),
    }
    if split == Split.test:
        scores |= _benchie(nlp, downloads)
    for pipe in relation_pipes(nlp):
        pipe.threshold = CURVE_THRESHOLD
    report(scores | _carb(nlp, downloads, split), output)


def report(scores: Scores, output: Path | None) -> None:
    scores = {name: {k: round(v, 4) for k, v in row.items()} for name, row in scores.items()}
    for name, row in scores.items():
        msg.text(f"{name}: " + ", ".join(f"{key} {value}" for key, value in row.items()))
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(output, scores)


def _labelled(nlp: Language, path: Path) -> dict[str, float]:
    examples = list(Corpus(path)(nlp))
    scores = nlp.evaluate(examples)
    scores = {k: v for k, v in scores.items() if not k.startswith(("token", "speed"))}
    for pipe in relation_pipes(nlp):
        if isinstance(pipe, QuoreRelation):
            answers = score_queries(ask_all(pipe.query, (e.reference for e in examples)))
            scores |= {f"query_{name}": value for name, value in answers.items()}
    return scores


def _carb(nlp: Language, downloads: Path, split: Split) -> Scores:
    gold = read_carb(downloads / f"carb/{split}.tsv")
    if split == Split.dev:
        implicit = read_implicit(downloads / "implicit-gold/implied.oie")
        benchie = read_sentences(downloads / "benchie/sample300_en.txt")
        tests = HeldOut([*benchie, *(found.sentence for found in implicit)])
        gold = [found for found in gold if found.sentence not in tests]
    findings = run_system(nlp, (found.sentence for found in gold))
    systems = {
        "explicit": [found.whole() for found in findings if not found.relation.implicit],
        "both pipes": [found.whole() for found in findings],
    }
    if split == Split.test:
        systems["OpenIE4"] = peers.read_openie4(
            downloads / "carb-system-outputs/openie4_output.txt"
        )
    curves = {name: score_carb(gold, predicted) for name, predicted in systems.items()}
    return {f"CaRB, {name}": {"best_f": c.best.f1, "auc": c.auc} for name, c in curves.items()}


def _benchie(nlp: Language, downloads: Path) -> Scores:
    gold = read_benchie(downloads / "benchie/benchie_gold_annotations_en.txt")
    triples = [list(f.triples()) for f in run_system(nlp, gold) if not f.relation.implicit]
    systems = {
        "all triples": [triple for many in triples for triple in many],
        "core triples": [many[0] for many in triples],
    }
    sentences = read_sentences(downloads / "benchie/sample300_en.txt")
    for name in ("ClausIE", "MinIE", "OpenIE6"):
        path = downloads / f"benchie/systems/{name.lower()}_explicit.txt"
        systems[name] = peers.read_benchie_system(path, sentences)
    results = {name: score_benchie(gold, predicted) for name, predicted in systems.items()}
    return {
        f"BenchIE, {name}": {"p": score.precision, "r": score.recall, "f": score.f1}
        for name, score in results.items()
    }
