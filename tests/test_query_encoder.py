import json
import random
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

from spacy_quore.cli import app
from spacy_quore.nn.query_encoder import QueryEncoder, _Input, slots_by_place
from spacy_quore.nn.templates import TEMPLATES
from spacy_quore.queries import Context, GoldQuery
from spacy_quore.scoring.paper import Prediction, breakdown, measure

from .util import find, python

CONFIGS = Path(__file__).parents[1] / "configs/paper"


def context(text, *queries):
    """Each query is "argument | argument > span ~ span"."""

    def places(parts):
        return tuple((text.index(p), text.index(p) + len(p)) for p in map(str.strip, parts) if p)

    gold = [
        GoldQuery(f"{text}{n}", places(asked.split("|")), places(answer.split("~")))
        for n, (asked, answer) in enumerate(query.split(">") for query in queries)
    ]
    return Context(text, gold[0].arguments, tuple(gold))


CONTEXTS = [
    context("Jo fed six cubs", "Jo | six cubs > fed", "six cubs | Jo >"),
    context("Max gave up tea for Liz", "Max | tea | Liz > gave up ~ for"),
]


def pipeline(encoder, arguments=None, **settings):
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy_quore.QueryEncoder.v1", "name": encoder, **settings}
    nlp.add_pipe("quore_relation", config={"model": model, "arguments": arguments, "threshold": 0})
    return nlp


def trained(encoder, steps=120, contexts=CONTEXTS, **settings):
    fix_random_seed(0)
    nlp = pipeline(encoder, **settings)
    examples = [Example(nlp.make_doc(c.text), c.to_doc(nlp)) for c in contexts]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.003, use_averages=False)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp, examples


@pytest.fixture(scope="module")
def model(tiny_encoder):
    return trained(tiny_encoder, steps=250)


@pytest.mark.parametrize(
    "name, written",
    [
        ("qm", '"a b"?"c"?"d"'),
        ("none", '"a b""c""d"'),
        ("comma", '"a b","c","d"'),
        ("english", 'What is the relation among "a b", "c", and "d"?'),
        ("chinese", '"a b","c","d"之间的关系是?'),
    ],
)
def test_templates(name, written):
    assert "".join(TEMPLATES[name].fill([["a", "b"], ["c"], ["d"]])) == written.replace(" ", "")


def test_it_learns_single_multiple_and_absent_relations(model):
    nlp, examples = model
    scores = nlp.evaluate(examples)
    assert scores["query_f"] == scores["query_em"] == 1
    counts = {name: group["queries"] for name, group in scores["query_per_type"].items()}
    assert counts.items() >= {"all": 3, "non-existent": 1, "1 span": 1, "multi-span": 1}.items()


def test_the_default_architecture_learns_the_same_queries(tiny_encoder):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy_quore.SentenceEncoder.v1", "name": tiny_encoder}
    model = {"@architectures": "spacy_quore.EncodeOnce.v1", "tok2vec": encoder, "width": 32}
    nlp.add_pipe("quore_relation", config={"model": model, "arguments": None, "threshold": 0})
    examples = [Example(nlp.make_doc(c.text), c.to_doc(nlp)) for c in CONTEXTS]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.003, use_averages=False)
    for _ in range(120):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["query_em"] == 1


def test_query_gives_relations_with_slots_after_saving(model, tmp_path):
    model[0].to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = nlp(CONTEXTS[1].text)
    (found,) = nlp.get_pipe("quore_relation").query(doc, [[doc[0:1], doc[3:4], doc[5:6]]])
    assert found.triples == (("Max", "gave up", "tea"), ("Max", "gave up tea for", "Liz"))
    assert doc._.relations == ()


def test_it_reads_given_entities_but_proposes_none(model, tmp_path):
    model[0].to_disk(tmp_path)

    def run(arguments):
        nlp = spacy.load(tmp_path, config={"components.quore_relation.arguments": arguments})
        doc = nlp.make_doc(CONTEXTS[0].text)
        doc.spans["given"] = [find(doc, "Jo"), find(doc, "six cubs")]
        return [relation.triples[0] for relation in nlp(doc)._.relations]

    assert run("given") == [("Jo", "fed", "six cubs")]
    with pytest.raises(ValueError, match="cannot propose"):
        run("auto")


@pytest.mark.parametrize("head", ["sse", "qasl"])
def test_one_head_answers_alone(tiny_encoder, head):
    nlp, examples = trained(tiny_encoder, heads=head)
    predictions = nlp.get_pipe("quore_relation").answer_gold(examples)
    assert {prediction.head for prediction in predictions} == {head}
    assert predictions[0].spans == ["fed"]
    assert head == "qasl" or all(len(prediction.spans) == 1 for prediction in predictions)


def test_it_finds_a_relation_past_the_encoders_length(tiny_encoder):
    long = context("a b c " * 20 + "Jo fed six cubs", "Jo | six cubs > fed")
    nlp, examples = trained(tiny_encoder, steps=60, contexts=[long], max_pieces=40)
    assert nlp.evaluate(examples)["query_em"] == 1


def test_it_takes_more_arguments_than_the_default_model(model):
    nlp, _ = model
    doc = nlp.make_doc(" ".join("abcdefghijklmnopqrstuvwx"))
    (answer,) = nlp.get_pipe("quore_relation").query(doc, [[doc[i : i + 1] for i in range(12)]])
    assert answer is None or len(answer.arguments) == 12


def test_parts_fit_the_encoder_and_cover_the_context(tiny_encoder):
    generator = random.Random(0)
    network = QueryEncoder.untrained(
        [], name=tiny_encoder, template="qm", heads="both", max_pieces=48
    )
    for _ in range(50):
        words = ["x" * generator.randint(1, 9) for _ in range(generator.randint(4, 90))]
        given = network._input(words, [(0, len(words) // 2), (len(words) // 2, len(words))])
        parts = list(network._parts(given))
        assert {word for part in parts for word in range(*part)} == set(range(len(words)))
        for start, end in parts:
            assert (
                len(network.encoder.pieces(words[start:end], given.query, network.room).ids) <= 48
            )
    with torch.no_grad():
        alone, together = (network.eval()(b) for b in ([given], [_Input(["x"], ["y"]), given]))
    assert torch.allclose(alone.tags[0], together.tags[1], atol=1e-4)


def test_slots_keep_the_text_order():
    slots = slots_by_place([(5, 6), (1, 2)], [(0, 1), (3, 4), (7, 8)])
    assert slots == (((0, 1), (3, 4)), ((7, 8),))


@pytest.mark.parametrize(
    "spans, gold, expected",
    [
        (["will go"], ["go"], (2 / 3, 0.5, 1, 0)),
        (["has", "of"], ["has", "of"], (1, 1, 1, 1)),
        (["对", "有"], ["对", "有着"], (0.8, 1, 2 / 3, 0)),
        ([], [], (1, 1, 1, 1)),
        ([], ["go"], (0, 0, 0, 0)),
        (["go"], [], (0, 0, 0, 0)),
    ],
)
def test_the_papers_measures(spans, gold, expected):
    assert tuple(measure(Prediction("", spans, gold)).values()) == pytest.approx(expected)


def test_each_query_counts_alike_in_each_breakdown():
    groups = breakdown(
        [
            Prediction("1", ["a"], ["a"], "sse"),
            Prediction("2", ["a"], ["a", "b c"], "qasl"),
            Prediction("3", ["a"], [], "sse"),
        ]
    )
    assert {name: group["f"] for name, group in groups.items()} == {
        "all": 0.5,
        "existing": 0.75,
        "non-existent": 0,
        "multi-span": 0.5,
        "1 span": 1,
        "2 spans": 0.5,
        "by QASL": 0.5,
        "by SSE": 0.5,
    }


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus/toy"
    folder.mkdir(parents=True)
    docs = DocBin(store_user_data=True, docs=[c.to_doc(spacy.blank("en")) for c in CONTEXTS])
    for split in ("train", "dev", "test"):
        docs.to_disk(folder / f"{split}.spacy")
    return folder


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_spacy_evaluate_writes_the_breakdowns(model, corpus, tmp_path):
    model[0].to_disk(tmp_path / "model")
    output = tmp_path / "scores.json"
    python("-m", "spacy", "evaluate", tmp_path / "model", corpus / "test.spacy", "-o", output)
    assert json.loads(output.read_text())["query_per_type"]["non-existent"]["em"] == 1


def test_released_predictions_are_scored_and_none_may_be_missing(corpus, tmp_path):
    ids = [query.id for c in CONTEXTS for query in c.queries]
    rows = [{"rel_id": id, "musst_pred": ["fed"]} for id in ids]
    srsly.write_jsonl(tmp_path / "all.jsonl", rows)
    srsly.write_jsonl(tmp_path / "some.jsonl", rows[1:])
    assert "0.3333" in run("score-queries", tmp_path / "all.jsonl", corpus / "test.spacy").output
    refused = run("score-queries", tmp_path / "some.jsonl", corpus / "test.spacy")
    assert refused.exit_code == 1 and "query_id" in refused.output


def test_experiments_run_once_and_end_in_a_table(tiny_encoder, corpus, tmp_path):
    short = {"training.max_steps": 2, "training.eval_frequency": 2}
    first = {
        "config": str(CONFIGS / "query_encoder.cfg"),
        "corpus": "toy",
        "settings": short | {"components.quore_relation.model.name": tiny_encoder},
    }
    other = {
        "config": str(CONFIGS / "encode_once.cfg"),
        "corpus": "toy",
        "settings": short | {"components.quore_relation.model.tok2vec.name": tiny_encoder},
    }
    quick = {"start": "first", "settings": {"training.max_steps": 1}}
    plan = {"first": first, "second": first | {"quick": quick, "keep": True}, "other": other}
    srsly.write_yaml(tmp_path / "plan.yml", {"experiments": plan})
    options = ["--plan", tmp_path / "plan.yml", "--runs", tmp_path / "runs"]
    outputs = [run("experiment", *options, "--corpus", corpus.parent).output for _ in range(2)]
    assert [output.count("; the log is") for output in outputs] == [3, 0]
    assert "second" in run("report-experiments", tmp_path / "out", *options).output
    assert list(srsly.read_json(tmp_path / "out/results/paper.json")) == list(plan)
    kept = list(srsly.read_jsonl(tmp_path / "out/predictions/second.jsonl"))
    assert [row["query_id"] for row in kept] == [q.id for c in CONTEXTS for q in c.queries]
    config = spacy.util.load_config(tmp_path / "out/predictions/second.cfg")
    assert config["training"]["max_steps"] == 1 and "first" in config["paths"]["start"]

    output = run("experiment", "--full", *options, "--corpus", corpus.parent).output
    assert output.count("; the log is") == 1
    config = spacy.util.load_config(tmp_path / "runs/second/config.cfg")
    assert config["training"]["max_steps"] == 2 and config["paths"]["start"] is None


def test_every_planned_experiment_has_a_valid_config():
    plan = srsly.read_yaml(CONFIGS / "experiments.yml")["experiments"]
    for row in plan.values():
        path = CONFIGS / row.get("config", "query_encoder.cfg")
        config = spacy.util.load_config(path, row.get("settings", {}) | row["quick"]["settings"])
        assert spacy.util.load_model_from_config(config, auto_fill=True).pipe_names
        assert {row.get("start"), row["quick"].get("start")} <= {None, *plan}
