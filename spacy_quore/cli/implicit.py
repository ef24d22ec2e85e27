"""The `convert-implicit` and `evaluate-implicit` commands."""

import random
from collections import Counter
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from wasabi import msg

from .. import storage
from ..corpora import partial, peers
from ..corpora.benchmarks import read_carb, read_implicit
from ..corpora.held_out import read_held_out
from ..corpora.knowledgenet import read_knowledgenet
from ..corpora.treebank import unescape
from ..formats.extras import needs_extra
from ..pipes.implicit_tuple import Seq2SeqTuple
from ..scoring.extraction import Curve, Extraction
from ..scoring.knowledgenet import score_knowledgenet
from ..scoring.systems import run_system
from ..scoring.vectors import (
    fix_threshold,
    load_vectors,
    make_similarity,
    score_labels,
    score_vectors,
)
from .corpus import Assets, admitted, write_docs
from .evaluate import CURVE_THRESHOLD
from .pipelines import Model, load_pipeline, relation_pipes
from .report import Scores, report

_PEERS = {
    "Neural": peers.read_neural,
    "OpenIE4": peers.read_openie4,
    "ClausIE": peers.read_clausie,
    "PropS": peers.read_props,
    "ReVerb": peers.read_reverb,
}
_PARAPHRASES = ("works for", "is employed by")  # The paper's reason for matching by vectors.


def convert_implicit(
    questions: Annotated[
        list[Path],
        typer.Argument(
            metavar="QUESTIONS...", exists=True, dir_okay=False, help="From `questions`."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="Folder for the .spacy files.")
    ],
    assets: Assets = Path("assets"),
    dev_size: Annotated[int, typer.Option(min=1, help="Sentences of questions for dev.")] = 200,
    seed: int = 0,
) -> None:
    """Write the baseline's string tuples, and partly labelled Docs for the default model."""
    nlp, downloads = spacy.blank("en"), assets / "downloads"
    held_out = read_held_out(assets)
    docs = admitted(partial.read_question_docs(questions, nlp), held_out, "questions")
    if len(docs) <= dev_size:
        raise ValueError(
            f"The questions have {len(docs)} sentences, and dev alone takes {dev_size}. "
            "Give more questions, or a smaller --dev-size."
        )
    random.Random(seed).shuffle(docs)
    dev, train = docs[:dev_size], docs[dev_size:]
    write_docs(train, output / "questions-train.spacy")
    write_docs(dev, output / "questions-dev.spacy")
    sources = {
        "fewrel": partial.read_fewrel(downloads / "fewrel"),
        "re-docred": partial.read_redocred(downloads / "re-docred/dev_revised.json"),
        "questions": partial.question_pairs(train, nlp),
    }
    for name, outcomes in sources.items():
        docs, dropped = partial.to_docs(outcomes, nlp)
        docs = admitted(docs, held_out, name)
        counts = dropped + Counter(kept=sum(len(storage.read(doc)) for doc in docs))
        msg.table(counts.most_common(), header=(name, "Labels"), divider=True, aligns=("l", "r"))
        write_docs(docs, output / f"partial/{name}.spacy")


def evaluate_implicit(
    model: Model = None,
    baseline: Annotated[
        str | None, typer.Option(help="A trained seq2seq pipeline, scored on its strings.")
    ] = None,
    vectors: Annotated[
        str, typer.Option(help="A GloVe text file, or a spaCy pipeline with vectors.")
    ] = "en_core_web_lg",
    assets: Assets = Path("assets"),
    output: Annotated[Path | None, typer.Option(help="A JSON file for the scores.")] = None,
    plot: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="A PNG file for the curves. CaRB's is NAME-carb.png."),
    ] = None,
) -> None:
    """Score a pipeline as Beckerman and Christakis did, on their test set and on CaRB's."""
    nlp, downloads = load_pipeline(model), assets / "downloads"
    writer = _load_baseline(baseline) if baseline else None
    vocab = load_vectors(vectors)
    tests = {
        "implicit-gold": read_implicit(downloads / "implicit-gold/implied.oie"),
        "CaRB": read_carb(downloads / "carb/test.tsv"),
    }
    thresholds = {test: fix_threshold(gold, vocab) for test, gold in tests.items()}
    cosine = make_similarity(vocab)(*(Extraction("", phrase, ()) for phrase in _PARAPHRASES))
    scores: Scores = {" / ".join(_PARAPHRASES): {"cosine": cosine}}
    # At the pipes' own thresholds, since these are no curves.
    facts = score_knowledgenet(nlp, read_knowledgenet(downloads))
    for pipe in relation_pipes(nlp):
        pipe.threshold = CURVE_THRESHOLD
    released = {
        name: read(downloads / f"implicit-gold/systems_output/{name.lower()}_output.txt")
        for name, read in _PEERS.items()
    }
    curves: dict[str, dict[str, Curve]] = {test: {} for test in tests}
    for test, gold in tests.items():
        threshold = thresholds[test]
        scores[test] = {"threshold": threshold, "paraphrases_match": cosine >= threshold}
        for name, predicted in (_run(nlp, writer, gold) | released).items():
            curve = score_vectors(gold, predicted, vocab, threshold=threshold)
            curves[test][name] = curve
            exact = score_labels(gold, predicted).best.f1
            scores[f"{test}, {name}"] = {
                "best_f": curve.best.f1,
                "auc": curve.auc,
                "exact_f": exact,
            }
    report(scores | {f"KnowledgeNet, {name}": row for name, row in facts.items()}, output)
    if plot:
        _plot(curves["implicit-gold"], plot, "implicit-gold")
        _plot(curves["CaRB"], plot.with_stem(f"{plot.stem}-carb"), "CaRB")


def _load_baseline(name: str) -> Seq2SeqTuple:
    for pipe in relation_pipes(spacy.load(name)):
        if isinstance(pipe, Seq2SeqTuple):
            return pipe
    raise ValueError(
        f"{name} has no implicit_tuple with the model spacy_quore.Seq2Seq.v1. "
        "Train one with configs/en_implicit_seq2seq.cfg."
    )


def _run(
    nlp: Language, baseline: Seq2SeqTuple | None, gold: list[Extraction]
) -> dict[str, list[Extraction]]:
    sentences = list(dict.fromkeys(found.sentence for found in gold))
    systems = {"both pipes": [found.whole() for found in run_system(nlp, sentences)]}
    with nlp.select_pipes(disable=[pipe.name for pipe in relation_pipes(nlp) if not pipe.implicit]):
        systems["implicit_tuple"] = [found.whole() for found in run_system(nlp, sentences)]
    if baseline:
        written = baseline.string_tuples(baseline.tokenizer(unescape(text)) for text in sentences)
        systems["baseline"] = [found for tuples in written for found in tuples]
    return systems


def _plot(curves: dict[str, Curve], path: Path, title: str) -> None:
    with needs_extra("train", "matplotlib"):
        from ..scoring.plot import plot_curves
    path.parent.mkdir(parents=True, exist_ok=True)
    plot_curves(curves, path, title=title)
