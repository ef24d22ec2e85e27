"""Training from nothing, on a tiny random encoder."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam, require_cpu
from thinc.util import has_cupy_gpu

from spacy_quore import storage
from spacy_quore.nn.tuples import WordTuple
from spacy_quore.pipes.practice import practice_queries

from .util import dicts, find, make_relation, python, triples

CONFIGS = Path(__file__).parent.parent / "configs"
GOLD = {
    "Ada sent maps to Rome.": [("Ada | sent | maps | to | Rome", {})],
    "Kim says Bo does not own Velt.": [
        ("Bo | does not own | Velt", {"negated": True, "source": "Kim"})
    ],
    "Lu will buy and fix cars.": [("Lu | will buy | cars", {}), ("Lu | will ~ fix | cars", {})],
    "Norda chief Lee quit.": [("Lee | *is the chief of | Norda", {})],
    "It rains.": [],
}


def gold_docs(nlp):
    for text, relations in GOLD.items():
        doc = nlp.make_doc(text)
        storage.write(
            doc, [make_relation(doc, reading, **options) for reading, options in relations]
        )
        yield doc


def examples(nlp):
    return [Example(nlp.make_doc(doc.text), doc) for doc in gold_docs(nlp)]


def build(encoder, kind, factories=("quore_relation", "implicit_tuple")):
    nlp = spacy.blank("en")
    hugging_face = {"name": encoder}
    tok2vec = {
        "own": {
            "@architectures": "spacy_quore.SentenceEncoder.v1",
            "learn_rate_scale": 1.0,
            "masking": 0.0,
        }
        | hugging_face,
        "embedded": {
            "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
            "get_spans": {"@span_getters": "spacy-transformers.doc_spans.v1"},
            "tokenizer_config": {},
            "pooling": {"@layers": "reduce_mean.v1"},
        }
        | hugging_face,
        "listener": {
            "@architectures": "spacy-transformers.TransformerListener.v1",
            "pooling": {"@layers": "reduce_mean.v1"},
        },
    }[kind]
    if kind == "listener":
        nlp.add_pipe("transformer", config={"model": hugging_face})
    for factory in factories:
        model = {"tok2vec": tok2vec, "width": 64, "depth": 1, "dropout": 0.0}
        nlp.add_pipe(factory, config={"model": model})
    return nlp


def train(nlp, steps):
    fix_random_seed(0)
    batch = examples(nlp)
    nlp.initialize(lambda: batch)
    optimizer = Adam(0.004)
    return [nlp.update(batch, sgd=optimizer) for _ in range(steps)]


@pytest.fixture(scope="module")
def trained(tiny_encoder):
    nlp = build(tiny_encoder, "own")
    train(nlp, 200)
    return nlp


def test_it_learns_its_training_data(trained):
    for gold in gold_docs(trained):
        assert dicts(trained(gold.text), scores=False) == dicts(gold, scores=False)
    scores = trained.evaluate(examples(trained))
    assert (scores["explicit_f"], scores["implicit_f"], scores["source_f"]) == (1, 1, 1)


def test_it_learns_to_answer_queries(trained):
    doc = trained.make_doc("Ada sent maps to Rome.")
    ada, maps, rome = (find(doc, word) for word in ("Ada", "maps", "Rome"))
    answers = trained.get_pipe("quore_relation").query(
        doc, [(ada, maps, rome), (ada, rome), (rome, ada)]
    )
    assert [answer and answer.label for answer in answers] == ["sent … to", "sent maps to", None]


def test_it_is_the_same_after_saving(trained, tmp_path):
    trained.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert [dicts(loaded(text)) for text in GOLD] == [dicts(trained(text)) for text in GOLD]


@pytest.mark.parametrize("kind", ["embedded", "listener"])
def test_it_trains_on_spacy_transformers(tiny_encoder, kind, tmp_path):
    nlp = build(tiny_encoder, kind)
    losses = train(nlp, 120)
    assert kind != "listener" or losses[0]["transformer"] > 0
    nlp.to_disk(tmp_path)
    assert triples(spacy.load(tmp_path)("Ada sent maps to Rome.")) == [("Ada", "sent", "maps")]
    assert [triples(doc) for doc in nlp.pipe(["", " "])] == [[], []]


def test_a_batch_without_relations_still_reaches_the_encoder(tiny_encoder):
    nlp = build(tiny_encoder, "listener")
    train(nlp, 1)
    unlabelled = Example(nlp.make_doc("It rains."), nlp.make_doc("It rains."))
    assert nlp.update([unlabelled])["quore_relation"] == 0
    assert nlp.update(examples(nlp)[-1:])["transformer"] > 0


def test_a_listener_without_its_encoder_is_an_error(tiny_encoder):
    nlp = build(tiny_encoder, "listener")
    train(nlp, 1)
    with pytest.raises(ValueError, match="has not run"):
        nlp("Ada sent maps.", disable=["transformer"])


def test_data_without_relations_is_an_error(tiny_encoder):
    nlp = build(tiny_encoder, "own")
    bare = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in GOLD]
    with pytest.raises(ValueError, match="store_user_data"):
        nlp.initialize(lambda: bare)


@pytest.mark.skipif(not has_cupy_gpu, reason="needs a GPU")
def test_weights_trained_on_a_gpu_load_on_a_cpu(tiny_encoder, tmp_path):
    spacy.require_gpu()
    try:
        nlp = build(tiny_encoder, "own")
        train(nlp, 200)
        nlp.to_disk(tmp_path)
        expected = [triples(nlp(text)) for text in GOLD]
    finally:
        require_cpu()
    assert [triples(doc) for doc in spacy.load(tmp_path).pipe(GOLD)] == expected


def test_practice_splits_an_object_at_its_preposition():
    words = ["Lu", "has", "a", "map", "of", "Old", "Rome"]
    gold = WordTuple(((0, 1), (2, 7)), slots=(((1, 2),), ()))
    seen = {
        (query.arguments, query.slots)
        for _ in range(400)
        for query in practice_queries(words, [gold], [], complete=True)
    }
    assert (((0, 1), (2, 4), (5, 7)), (((1, 2),), ((4, 5),), ())) in seen
    assert (((0, 1), (5, 7)), (((1, 5),), ())) in seen
    assert (((5, 7), (0, 1)), ()) in seen
    assert not any(arguments[0] == (0, 1) and not slots for arguments, slots in seen)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "gold.spacy"
    DocBin(docs=gold_docs(spacy.blank("en")), store_user_data=True).to_disk(path)
    return path


def spacy_train(config, corpus, output, overrides):
    overrides = {"paths.train": corpus, "paths.dev": corpus} | overrides
    options = [f"--{name}={value}" for name, value in overrides.items()]
    python("-m", "spacy", "train", CONFIGS / config, "--output", output, *options)
    return output / "model-last"


@pytest.fixture(scope="module")
def joint(tiny_encoder, corpus, tmp_path_factory):
    """The folder of a pipeline that `spacy train` made from the bundle's config."""
    overrides = {
        "components.tok2vec.model.name": tiny_encoder,
        "components.quore_relation.model.tok2vec.width": 32,
        "components.implicit_tuple.model.tok2vec.width": 32,
        "training.max_steps": 150,
        "training.eval_frequency": 150,
        "training.optimizer.learn_rate.warmup_steps": 5,
        "training.optimizer.learn_rate.initial_rate": 0.003,
    }
    return spacy_train("en_joint.cfg", corpus, tmp_path_factory.mktemp("joint"), overrides)


def test_spacy_evaluate_needs_no_code(joint, corpus, tmp_path):
    python("-m", "spacy", "evaluate", joint, corpus, "--output", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["explicit_f"] > 0.5


def test_row_28_a_trained_pipeline_and_its_wheel_load_without_an_import(joint, tmp_path):
    python("-m", "spacy", "package", joint, tmp_path, "--name", "tiny", "--build", "none")
    wheels, site = tmp_path / "wheels", tmp_path / "site"
    (source,) = tmp_path.glob("en_tiny-*")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", wheels, source)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *wheels.iterdir())
    script = (
        "import spacy, sys\n"
        "for name in sys.argv[1:]:\n"
        "    print(spacy.load(name)('Ada sent maps to Rome.')._.relations[0].label)"
    )
    assert python("-c", script, joint, "en_tiny", cwd=site) == "sent … to\n" * 2


def test_row_30_a_sourced_pipe_ignores_its_new_pipelines_encoder(joint, tmp_path):
    home, host = spacy.load(joint), spacy.blank("en")
    host.add_pipe("tok2vec")
    host.initialize()
    host.add_pipe("quore_relation", name="renamed", source=home)
    host.to_disk(tmp_path)
    expected = dicts(home("Ada sent maps to Rome.", disable=["implicit_tuple"]))
    assert expected
    assert dicts(spacy.load(tmp_path)("Ada sent maps to Rome.")) == expected


def test_fine_tuning_starts_from_the_bundle(corpus, tmp_path):
    overrides = {"training.max_steps": 2, "training.eval_frequency": 2}
    tuned = spacy.load(spacy_train("en_fine_tune.cfg", corpus, tmp_path, overrides))
    assert triples(tuned("The jury chose a winner.")) == [("The jury", "chose", "a winner")]
