"""The `evaluate` command: a pipeline on its language's test sets, or on their dev counterparts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.training import Corpus, Example

from ..corpora import peers
from ..corpora.benchmarks import read_benchie, read_carb, read_implicit, read_re_oie, read_sentences
from ..corpora.held_out import HeldOut
from ..pipes.quore_relation import QuoreRelation
from ..scoring.benchie import score_benchie
from ..scoring.carb import score_carb
from ..scoring.extraction import Extraction
from ..scoring.intervals import Interval, benchie_interval, carb_intervals
from ..scoring.queries import ask_all, score_queries
from ..scoring.reliability import calibration_error, share_all_right
from ..scoring.systems import run_system
from ..scoring.tuples import sides
from .corpus import Assets
from .pipelines import Model, load_pipeline, relation_pipes
from .report import Scores, report
from .sizes import Size

CURVE_THRESHOLD = 0.05
_BENCHIE_PEERS = {
    "en": {"ClausIE": "clausie", "MinIE": "minie", "OpenIE6": "openie6"},
    "zh": {"Multi2OIE": "m2oie_zh"},
}


class Split(StrEnum):
    dev = "dev"
    test = "test"


def evaluate(
    corpus: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="From `convert-labelled`.")
    ],
    split: Split = Split.dev,
    model: Model = None,
    lang: Annotated[str | None, typer.Option(help="By default the model's, or en.")] = None,
    size: Annotated[Size, typer.Option(help="tiny leaves out the benchmarks.")] = Size.full,
    assets: Assets = Path("assets"),
    output: Annotated[Path | None, typer.Option(help="A JSON file for the scores.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print no table.")] = False,
) -> None:
    """Score a pipeline on the model-labelled data, and on its language's benchmarks."""
    nlp = load_pipeline(model, lang or "en")
    if lang and lang != nlp.lang:
        raise ValueError(f"{model} is for the language {nlp.lang!r}, and --lang is {lang!r}.")
    scores = {"model-labelled": _labelled(nlp, corpus / f"{split}.spacy")}
    if size == Size.full:  # The tiny corpus is all written.
        scores["model-labelled, written"] = _labelled(nlp, corpus / f"{split}-written.spacy")
    if nlp.lang == "en" and split == Split.test:
        scores |= _short(nlp, corpus / "short.spacy")
    if size == Size.full:
        scores |= _benchmarks(nlp, assets / "downloads", split)
    report(scores, output, quiet=quiet)


def _predict(nlp: Language, path: Path) -> list[Example]:
    if not path.exists():
        raise ValueError(f"{path} is missing. `convert-labelled` writes it.")
    examples = list(Corpus(path)(nlp))
    list(nlp.pipe(example.predicted for example in examples))
    return examples


def _labelled(nlp: Language, path: Path) -> dict[str, float]:
    examples = _predict(nlp, path)
    scores: dict[str, float] = {}
    for pipe in relation_pipes(nlp):
        scores |= pipe.score(examples)
        error = calibration_error(sides(examples, extension=pipe.extension, implicit=pipe.implicit))
        if error is not None:
            scores["implicit_ece" if pipe.implicit else "explicit_ece"] = error
        if isinstance(pipe, QuoreRelation):
            answers = score_queries(ask_all(pipe.query, (e.reference for e in examples)))
            scores |= {f"query_{name}": value for name, value in answers.items()}
    return scores


def _short(nlp: Language, path: Path) -> Scores:
    pipe = next((pipe for pipe in relation_pipes(nlp) if not pipe.implicit), None)
    if pipe is None:
        return {}
    found = sides(_predict(nlp, path), extension=pipe.extension, implicit=False)
    return {"model-labelled, short": {"all_right": share_all_right(found)}}


def _benchmarks(nlp: Language, downloads: Path, split: Split) -> Scores:
    scores: Scores = {}
    if split == Split.test and nlp.lang in _BENCHIE_PEERS:
        scores |= _benchie(nlp, downloads)
    if nlp.lang != "en":
        return scores
    for pipe in relation_pipes(nlp):
        pipe.threshold = CURVE_THRESHOLD
    if split == Split.dev:
        return _curves(nlp, "CaRB", _carb_dev(downloads))
    openie4 = peers.read_openie4(downloads / "carb-system-outputs/openie4_output.txt")
    scores |= _curves(nlp, "CaRB", read_carb(downloads / "carb/test.tsv"), OpenIE4=openie4)
    return scores | _curves(
        nlp, "Re-OIE2016", read_re_oie(downloads / "re-oie2016/Re-OIE2016.json")
    )


def _carb_dev(downloads: Path) -> list[Extraction]:
    """Without the sentences that are in a test set."""
    implicit = read_implicit(downloads / "implicit-gold/implied.oie")
    benchie = read_sentences(downloads / "benchie/sample300_en.txt")
    tests = HeldOut([*benchie, *(found.sentence for found in implicit)])
    return [found for found in read_carb(downloads / "carb/dev.tsv") if found.sentence not in tests]


def _curves(nlp: Language, test: str, gold: list[Extraction], **others: list[Extraction]) -> Scores:
    findings = run_system(nlp, (found.sentence for found in gold))
    systems = {
        "explicit": [found.whole() for found in findings if not found.relation.implicit],
        "both pipes": [found.whole() for found in findings],
    }
    scores = {}
    for name, predicted in (systems | others).items():
        curve = score_carb(gold, predicted)
        row = {"best_f": curve.best.f1, "auc": curve.auc}
        scores[f"{test}, {name}"] = row | _bounds(**carb_intervals(gold, predicted))
    return scores


def _benchie(nlp: Language, downloads: Path) -> Scores:
    folder = downloads / "benchie"
    gold = read_benchie(folder / f"benchie_gold_annotations_{nlp.lang}.txt")
    triples = [list(f.triples()) for f in run_system(nlp, gold) if not f.relation.implicit]
    systems = {
        "all triples": [triple for many in triples for triple in many],
        "core triples": [many[0] for many in triples],
    }
    sentences = read_sentences(folder / f"sample300_{nlp.lang}.txt")
    for name, stem in _BENCHIE_PEERS[str(nlp.lang)].items():
        path = folder / f"systems/{stem}_explicit.txt"
        systems[name] = peers.read_benchie_system(path, sentences)
    scores = {}
    for name, predicted in systems.items():
        score = score_benchie(gold, predicted)
        row = {"p": score.precision, "r": score.recall, "f": score.f1}
        scores[f"BenchIE, {name}"] = row | _bounds(f=benchie_interval(gold, predicted))
    return scores


def _bounds(**intervals: Interval) -> dict[str, float]:
    return {
        f"{measure}_{end}": value
        for measure, interval in intervals.items()
        for end, value in zip(("low", "high"), interval, strict=True)
    }
