import math
from pathlib import Path

import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_quore.gold import STRINGS

from .util import make_relation, triples

MODEL = {"@architectures": "spacy_quore.Seq2Seq.v1", "width": 32, "dropout": 0.0, "beam": 5}
DATA = {
    "Fed chair Powell spoke.": [("Powell", "works for", "Fed"), ("Powell", "is", "Fed chair")],
    "Ito of Osaka left the old harbour early.": [("Ito", "is from", "Japan")],
    "It rained. Norda's plant closed.": [("Norda", "has", "plant")],
}


def untrained():
    nlp = spacy.blank("en")
    nlp.add_pipe("implicit_tuple", config={"model": MODEL, "threshold": 0.7})
    return nlp


def examples(nlp):
    made = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in DATA]
    for example, tuples in zip(made, DATA.values(), strict=True):
        example.reference.user_data[STRINGS] = tuples
    return made


def write(nlp, *texts):
    return nlp.get_pipe("implicit_tuple").string_tuples(map(nlp.make_doc, texts))


@pytest.fixture(scope="module")
def trained():
    fix_random_seed(0)
    nlp, optimizer = untrained(), Adam(0.02)
    nlp.initialize(lambda: examples(nlp) * 2)  # So that every word is seen twice.
    for _ in range(150):
        nlp.update(examples(nlp), sgd=optimizer)
    return nlp


def test_it_overfits_and_is_scored_on_strings(trained):
    assert trained.evaluate(examples(trained))["implicit_r"] == 1
    assert sorted(triples(trained("Fed chair Powell spoke."))) == [
        ("Powell", "is", "Fed chair"),
        ("Powell", "works for", "Fed"),
    ]


def test_a_beam_is_distinct_and_in_order_of_log_likelihood(trained):
    (beam,) = write(trained, "Fed chair Powell spoke.")
    scores = [found.confidence for found in beam]
    assert 2 <= len({found.triple for found in beam}) == len(beam) <= 5
    assert scores == sorted(scores, reverse=True)
    assert scores[:2] == pytest.approx([math.log(0.5)] * 2, abs=0.3)


def test_a_batch_writes_what_its_docs_write_alone(trained):
    *beams, empty = write(trained, *DATA, " ")
    assert empty == []
    for text, beam in zip(DATA, beams, strict=True):
        assert write(trained, text)[0][0].confidence == pytest.approx(beam[0].confidence, abs=0.05)


def test_an_argument_that_is_not_in_the_sentence_stays_off_the_doc(trained):
    text = "Ito of Osaka left the old harbour early."
    assert write(trained, text)[0][0].triple == ("ito", "is from", "japan")
    assert triples(trained(text)) == []


def test_it_is_saved_and_reloaded(trained, tmp_path):
    trained.to_disk(tmp_path)
    assert write(spacy.load(tmp_path), *DATA) == write(trained, *DATA)


def test_it_learns_from_relations_and_copies_for_an_unknown_word():
    fix_random_seed(0)
    nlp, optimizer = untrained(), Adam(0.02)
    data = [Example(*map(nlp.make_doc, [f"{name} , a pilot"] * 2)) for name in ("Al", "Bo", "Cy")]
    for doc in (example.reference for example in data):
        doc._.relations = [make_relation(doc, f"{doc[0]} | *is | a pilot")]
    nlp.initialize(lambda: data)
    for _ in range(60):
        nlp.update(data, sgd=optimizer)
    subject, *rest = write(nlp, "Di , a pilot")[0][0].triple
    assert subject in ("di", ",", "a", "pilot")
    assert rest == ["is", "a pilot"]


def test_untrained_it_says_how_to_train():
    with pytest.raises(ValueError, match="Train your own"):
        untrained()("Fed chair Powell spoke.")


def test_the_config_builds_the_papers_model():
    config = spacy.util.load_config(Path(__file__).parents[1] / "configs/en_implicit_seq2seq.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    settings = nlp.get_pipe("implicit_tuple").model.attrs["settings"]
    assert settings == {"width": 500, "depth": 2, "dropout": 0.33, "beam": 10}
