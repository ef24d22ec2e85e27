"""`evaluate` and its measures, on small made-up benchmarks."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import spacy
import srsly
from spacy.language import Language
from spacy.training import Example
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.cli.corpus import write_docs
from spacy_quore.corpora.benchmarks import read_re_oie
from spacy_quore.scoring import intervals
from spacy_quore.scoring.benchie import score_benchie
from spacy_quore.scoring.carb import score_carb
from spacy_quore.scoring.extraction import Extraction
from spacy_quore.scoring.queries import score_queries
from spacy_quore.scoring.reliability import calibration_error, share_all_right
from spacy_quore.scoring.systems import run_system

from .util import make_relation

english, chinese = spacy.blank("en"), spacy.blank("zh")
MILL = "磨坊于1902年建成。", "磨坊 | 于 | 1902年 | 建成"


def labelled(nlp, text, *readings):
    doc = nlp.make_doc(text)
    storage.write(doc, [make_relation(doc, reading) for reading in readings])
    return doc


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def evaluate(folder, *options):
    output = folder / "scores.json"
    result = invoke("evaluate", folder, "--assets", folder, "--output", output, *options)
    assert result.exit_code == 0, result.output
    return srsly.read_json(output), result.output


class MillReader:
    extension = "relations"

    def __call__(self, doc):
        storage.write(doc, [make_relation(doc, MILL[1])])
        return doc


Language.factory("mill_reader", func=lambda nlp, name: MillReader())


def test_chinese_is_read_without_spaces_and_written_with_them():
    nlp = spacy.blank("zh")
    nlp.add_pipe("mill_reader")
    sentence = " ".join(MILL[0])
    (finding,) = run_system(nlp, [sentence])
    assert finding.relation.sentence.text == MILL[0]
    assert list(finding.triples()) == [Extraction(sentence, "于 建 成", ("磨 坊", "1 9 0 2 年"))]


def test_multi_span_queries_are_also_scored_alone():
    doc = chinese(MILL[0])
    gold, short = (make_relation(doc, r) for r in (MILL[1], "磨坊 | 建成 | 1902年"))
    scores = score_queries([(short, gold), (short, short), (None, None), (short, None)])
    assert scores == pytest.approx({"token_f": 0.9, "multi_span_f": 0.8, "none_rate": 0.5})
    assert score_queries([(short, short)]) == {"token_f": 1}


def test_calibration_error_weighs_each_bins_gap():
    doc = english("Bees make wax and honey.")
    right, wrong = (make_relation(doc, f"Bees | make | {thing}") for thing in ("wax", "honey"))
    found = [(right, 0.9), (wrong, 1.0), (right, 0.4)]
    sides = [([replace(relation, score=score)], [right]) for relation, score in found]
    assert calibration_error(sides) == pytest.approx((2 * 0.45 + 0.6) / 3)
    assert calibration_error([([], [right])]) is None


def test_a_sentence_is_all_right_with_no_triple_missing_and_none_more():
    doc = english("Bees make wax and honey.")
    wax, honey = (make_relation(doc, f"Bees | make | {thing}") for thing in ("wax", "honey"))
    sides = [([honey, wax], [wax, honey]), ([wax], [wax, honey]), ([wax, honey], [wax]), ([], [])]
    assert share_all_right(sides) == 0.5


def test_re_oie_orders_arguments_and_spells_out_a_lone_copula(tmp_path):
    rows = [
        {"arg0": "Ida", "pred": "<be>", "arg1": "a potter", "arg2": "", "context": "we hear"},
        {"arg0": "Ida", "pred": "<be> born", "arg1": "", "loc": "in Ry", "temp": "in May"},
    ]
    srsly.write_json(tmp_path / "gold.json", {"s": rows})
    assert read_re_oie(tmp_path / "gold.json") == [
        Extraction("s", "is", ("Ida", "a potter")),
        Extraction("s", "born", ("Ida", "in May", "in Ry")),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_intervals_are_those_of_scoring_each_resample_afresh(seed, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 40)
    rng = random.Random(seed)

    def draw(least):
        return [
            Extraction("", rng.choice("rs"), ("a", rng.choice(["b", "b c"])), rng.randint(1, 5) / 5)
            for _ in range(rng.randint(least, 4))
        ]

    def benchmark(weights):
        copies = [pair for pair, n in zip(sentences, weights, strict=True) for _ in range(n)]
        gold, predicted = (
            [found._replace(sentence=str(i)) for i, many in enumerate(side) for found in many]
            for side in zip(*copies, strict=True)
        )
        facts = {str(i): [[found.triple] for found in many] for i, (many, _) in enumerate(copies)}
        return gold, facts, predicted

    sentences = [(draw(1), draw(0)) for _ in range(12)]
    figures = []
    for gold, facts, predicted in map(benchmark, intervals.resamples(12, seed)):
        curve = score_carb(gold, predicted)
        figures.append((curve.best.f1, curve.auc, score_benchie(facts, predicted).f1))
    gold, facts, predicted = benchmark([1] * 12)
    ours = [
        *intervals.carb_intervals(gold, predicted, seed=seed).values(),
        intervals.benchie_interval(facts, predicted, seed=seed),
    ]
    assert np.array(ours) == pytest.approx(np.quantile(figures, [0.025, 0.975], axis=0).T)


def test_a_system_that_finds_nothing_has_intervals_of_zero():
    gold = Extraction("s", "r", ("a", "b"))
    assert intervals.carb_intervals([gold], []) == {"best_f": (0, 0), "auc": (0, 0)}
    assert intervals.benchie_interval({"s": [[gold.triple]]}, []) == (0, 0)


def test_english_test_scores_every_benchmark_in_one_table(tmp_path):
    doc = labelled(english, "Ida owns a kiln.", "Ida | owns | a kiln")
    for name in ("test", "test-written", "short"):
        write_docs([doc], tmp_path / f"{name}.spacy")
    sentence = "Ida owns a kiln ."
    parts = "\t".join(f"Part({text},List(" for text in ("Ida", "owns", "a kiln"))
    files = {
        "carb/test.tsv": f"{sentence}\towns\tIda\ta kiln",
        "carb-system-outputs/openie4_output.txt": f"0.5\t\t{parts}\t{sentence}",
        "re-oie2016/Re-OIE2016.json": json.dumps(
            {sentence: [{"arg0": "Ida", "pred": "owns", "arg1": "a kiln"}]}
        ),
        "benchie/sample300_en.txt": sentence,
        "benchie/benchie_gold_annotations_en.txt": (
            f"sent_id:1\t{sentence}\n1--> Cluster 1:\nIda --> owns --> [a] kiln"
        ),
        **{f"benchie/systems/{name}_explicit.txt": "" for name in ("clausie", "minie", "openie6")},
    }
    write(tmp_path / "downloads", files)
    scores, table = evaluate(tmp_path, "--split", "test")
    assert scores["model-labelled, short"] == {"all_right": 1}
    assert 0 <= scores["model-labelled"]["explicit_ece"] < 0.5
    assert scores["BenchIE, all triples"] == dict.fromkeys(["p", "r", "f", "f_low", "f_high"], 1)
    for name in ("CaRB, explicit", "CaRB, OpenIE4", "Re-OIE2016, both pipes"):
        assert scores[name]["best_f"] == scores[name]["auc_low"] == 1
    assert table.count("Measure") == 1
    assert "BenchIE, all triples F1 1.000 1.000 1.000 1.000 to 1.000" in " ".join(table.split())
    assert max(map(len, table.splitlines())) <= 100
    assert invoke("report-scores", tmp_path / "scores.json").output == table


def test_chinese_test_scores_benchie_beside_multi2oie(tmp_path, tiny_encoder):
    doc = labelled(chinese, *MILL)
    for name in ("test", "test-written"):
        write_docs([doc], tmp_path / f"{name}.spacy")
    nlp = spacy.blank("zh")
    encoder = {"@architectures": "spacy_quore.SentenceEncoder.v1", "name": tiny_encoder}
    nlp.add_pipe("quore_relation", config={"model": {"tok2vec": encoder}})
    nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc)])
    nlp.to_disk(tmp_path / "model")
    sentence = " ".join(MILL[0])
    files = {
        "sample300_zh.txt": sentence,
        "benchie_gold_annotations_zh.txt": (
            f"sent_id:1\t{sentence}\n1--> Cluster 1:\n磨 坊 --> [于] 建 成 --> 1 9 0 2 年"
        ),
        "systems/m2oie_zh_explicit.txt": "1\t磨 坊\t建 成\t1 9 0 2 年",
    }
    write(tmp_path / "downloads/benchie", files)
    scores, _ = evaluate(tmp_path, "--split", "test", "--lang", "zh", "--model", tmp_path / "model")
    systems = [f"BenchIE, {name}" for name in ("all triples", "core triples", "Multi2OIE")]
    assert list(scores) == ["model-labelled", "model-labelled, written", *systems]
    assert {"whole_f", "query_multi_span_f"} <= scores["model-labelled, written"].keys()
    assert scores["BenchIE, Multi2OIE"]["f"] == 1
    wrong = invoke(
        "evaluate", tmp_path, "--assets", tmp_path, "--lang", "en", "--model", tmp_path / "model"
    )
    assert wrong.exit_code == 1
    assert "'zh'" in wrong.output


def test_the_implicit_evaluation_saves_its_scores_and_both_plots(tmp_path):
    pytest.importorskip("matplotlib")
    rows = ["Ida owns a kiln .\t{}owns\tIda\ta kiln", "Bo fed cats .\t{}fed\tBo\tcats"]
    peers = ("neural", "openie4", "clausie", "props", "reverb")
    files = {
        "glove.txt": "owns 1 0\nfed 0 1",
        "carb/test.tsv": "\n".join(row.format("") for row in rows),
        "implicit-gold/implied.oie": "\n".join(row.format("head\t") for row in rows),
        **{f"implicit-gold/systems_output/{name}_output.txt": "" for name in peers},
    }
    write(tmp_path / "downloads", files)
    options = ["--assets", tmp_path, "--vectors", tmp_path / "downloads/glove.txt"]
    outputs = ["--output", tmp_path / "scores.json", "--plot", tmp_path / "curves.png"]
    result = invoke("evaluate-implicit", *options, *outputs)
    assert result.exit_code == 0, result.output
    scores = srsly.read_json(tmp_path / "scores.json")
    assert scores["CaRB, both pipes"]["best_f"] > scores["CaRB, ReVerb"]["best_f"] == 0
    assert {path.name for path in tmp_path.glob("*.png")} == {"curves.png", "curves-carb.png"}


def test_a_missing_file_is_named_with_the_command_that_makes_it(tmp_path):
    assert "convert-labelled" in invoke("evaluate", tmp_path, "--assets", tmp_path).output
    for name in ("dev", "dev-written"):
        write_docs([labelled(english, "Ida left.")], tmp_path / f"{name}.spacy")
    assert "fetch" in invoke("evaluate", tmp_path, "--assets", tmp_path).output
    scores, table = evaluate(tmp_path, "--size", "tiny", "--quiet")
    assert (list(scores), table) == (["model-labelled"], "")


def test_other_json_is_not_taken_for_scores(tmp_path):
    srsly.write_json(tmp_path / "other.json", {"name": "text"})
    result = invoke("report-scores", tmp_path / "other.json")
    assert result.exit_code == 1
    assert "other.json" in result.output
