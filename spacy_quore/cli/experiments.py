"""The commands that rerun the QuORE paper."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.training import Corpus
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from wasabi import msg

from ..pipes.quore_relation import QuoreRelation
from ..scoring.paper import MEASURES, Prediction, breakdown, read_predictions
from .corpus import read_docs
from .pipelines import Gpu, relation_pipes, use_gpu

Plan = Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The experiments' settings.")]
Runs = Annotated[Path, typer.Option(file_okay=False, help="Holds a folder for each experiment.")]
_PLAN = Path("configs/paper/experiments.yml")
_RUNS = Path("training/paper")
_SHOWN = ("all", "existing", "non-existent", "multi-span")
_KEPT = {"predictions.jsonl": ".jsonl", "config.cfg": ".cfg", "train.log": ".log"}


def experiment(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all of the plan.")] = None,
    plan: Plan = _PLAN,
    corpus: Annotated[Path, typer.Option(exists=True, file_okay=False)] = Path("corpus/paper"),
    runs: Runs = _RUNS,
    full: Annotated[
        bool, typer.Option("--full/--quick", help="The paper's settings, or the plan's for a CPU.")
    ] = False,
    gpu_id: Gpu = -1,
) -> None:
    """Train and test the paper's models. One whose settings and data are unchanged is skipped."""
    experiments = {name: row if full else _quick(row) for name, row in _read_plan(plan).items()}
    if unknown := set(names or ()) - set(experiments):
        raise ValueError(f"{plan} has no {', '.join(unknown)}, only: {', '.join(experiments)}.")
    use_gpu(gpu_id)

    def run(name: str) -> str:
        """Returns a digest of all that the result depends on."""
        row, folder = experiments[name], runs / name
        data = corpus / row["corpus"]
        dev = corpus / row.get("dev", row["corpus"]) / "dev.spacy"
        overrides = {"paths.train": str(data / "train.spacy"), "paths.dev": str(dev)}
        if "start" in row:
            overrides["paths.start"] = str(runs / row["start"] / "model-best")
        path = plan.parent / row.get("config", "query_encoder.cfg")
        config = spacy.util.load_config(path, overrides | row.get("settings", {}))
        earlier = run(row["start"]) if "start" in row else ""
        digest = hashlib.sha256((earlier + config.to_str()).encode())
        for file in sorted({dev, *data.glob("*.spacy")}):
            digest.update(file.read_bytes())
        receipt = folder / "finished"
        if not receipt.exists() or receipt.read_text() != digest.hexdigest():
            msg.info(f"Training {name}; the log is {folder / 'train.log'}")
            _train(config, data / "test.spacy", folder, gpu_id)
            receipt.write_text(digest.hexdigest())
        return digest.hexdigest()

    for name in names or experiments:
        run(name)
        msg.good(f"{name} is finished")


def report_experiments(
    output: Annotated[Path, typer.Argument(file_okay=False)] = Path("benchmarks"),
    plan: Plan = _PLAN,
    runs: Runs = _RUNS,
) -> None:
    """Add the finished experiments to the kept results, and print them all in one table."""
    kept = output / "results/paper.json"
    results: Any = srsly.read_json(kept) if kept.exists() else {}
    rows = []
    for name, row in _read_plan(plan).items():
        if (runs / name / "scores.json").exists():
            results[name] = srsly.read_json(runs / name / "scores.json")
            for source, suffix in _KEPT.items() if row.get("keep") else ():
                (output / "predictions").mkdir(parents=True, exist_ok=True)
                shutil.copyfile(runs / name / source, output / "predictions" / (name + suffix))
        if name not in results:
            continue
        scores = results[name]
        cells = (scores["test"].get(group, {}).get("f") for group in _SHOWN)
        rows.append([name, *map(_figure, (*cells, scores["test"]["all"]["em"], row.get("paper")))])
    if not results:
        raise ValueError(f"{runs} holds no finished experiment. Run `experiment` first.")
    kept.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(kept, results)
    msg.table(rows, header=("", "F1", *_SHOWN[1:], "EM", "paper's F1"), divider=True)


def score_queries(
    system: Annotated[
        str, typer.Argument(help="A pipeline, or JSON lines with `query_id` and `spans`.")
    ],
    test: Annotated[Path, typer.Argument(exists=True, help="Docs with gold queries.")],
    gpu_id: Gpu = -1,
) -> None:
    """Report the paper's metrics, with all their breakdowns."""
    if Path(system).is_file():
        predictions = read_predictions(Path(system), read_docs(test, spacy.blank("xx")))
    else:
        use_gpu(gpu_id)
        predictions = _predict(system, test)
    rows = [
        [name, f"{scores['queries']:,}", *(_figure(scores[key]) for key in MEASURES)]
        for name, scores in breakdown(predictions).items()
    ]
    msg.table(rows, header=("", "Queries", "F1", "P", "R", "EM"), divider=True)


def _read_plan(path: Path) -> dict[str, Any]:
    return srsly.read_yaml(path)["experiments"]  # type: ignore[call-overload, index]


def _quick(row: dict[str, Any]) -> dict[str, Any]:
    quick = row.get("quick", {})
    return row | quick | {"settings": row.get("settings", {}) | quick.get("settings", {})}


def _train(config: Any, test: Path, folder: Path, gpu_id: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (folder / "train.log").open("w", encoding="utf-8", buffering=1) as log:
        nlp = init_nlp(config, use_gpu=gpu_id)
        nlp.config.to_disk(folder / "config.cfg")
        train(nlp, folder, use_gpu=gpu_id, stdout=log)
    if test.exists():
        predictions = _predict(folder / "model-best", test)
        rows = ({"query_id": p.query_id, "spans": p.spans, "head": p.head} for p in predictions)
        srsly.write_jsonl(folder / "predictions.jsonl", rows)
        dev = srsly.read_json(folder / "model-best/meta.json")["performance"]["query_f"]
        scores = {"dev_f": dev, "test": breakdown(predictions)}
        # Through JSON, to round every figure at once.
        rounded = json.loads(json.dumps(scores), parse_float=lambda text: round(float(text), 4))
        srsly.write_json(folder / "scores.json", rounded)


def _predict(model: str | Path, test: Path) -> list[Prediction]:
    nlp = spacy.load(model)
    examples = list(Corpus(test)(nlp))
    pipes = [pipe for pipe in relation_pipes(nlp) if isinstance(pipe, QuoreRelation)]
    if not pipes:
        raise ValueError(f"{model} has no quore_relation component.")
    predictions = pipes[0].answer_gold(examples)
    if not predictions:
        raise ValueError(f"{test} holds no gold queries. `convert-paper` writes such Docs.")
    return predictions


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"
