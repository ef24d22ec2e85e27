import re
import shlex
from pathlib import Path

import pytest
import spacy
from spacy.training import Example
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.cli.pipelines import load_pipeline
from spacy_quore.fine_tuning import training
from spacy_quore.fine_tuning.examples import labelled_examples
from spacy_quore.gold import PARTIAL

from .util import make_relation, python, triples

ROOT = Path(__file__).parent.parent
LINKS = ROOT / "examples/annotations/doccano.jsonl"
TEXT = "Lee, a chemist, sold maps to Norda."
SOLD, IS = ("Lee", "sold", "maps"), ("Lee", "is", "a chemist")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def labelled(nlp, *readings, text=TEXT, partial=False):
    doc = nlp.make_doc(text)
    storage.write(doc, [make_relation(doc, reading) for reading in readings])
    doc.user_data[PARTIAL] = partial
    return doc


def taught(docs, nlp):
    return [set(triples(example.reference)) for example in labelled_examples(docs, nlp)]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    output = tmp_path_factory.mktemp("tuning") / "tuned"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "LABELLED_PER_STEP", 4)
        patch.setattr(training, "REHEARSED_PER_STEP", 1)
        result = run("fine-tune", LINKS, output, "--dev", LINKS, "--steps", 60)
    assert result.exit_code == 0, result.output
    return output, result.stdout


def test_new_labels_are_learned_and_the_other_pipe_still_works(tuned):
    nlp = spacy.load(tuned[0])
    found = triples(nlp("Norda, a water utility, answers to the Harbour Board."))
    assert ("Norda", "is regulated by", "the Harbour Board") in found
    assert ("Norda", "is", "a water utility") in found
    assert triples(nlp("The jury chose a winner.")) == [("The jury", "chose", "a winner")]
    before, after = re.search(r"links +(\S+) +(\S+)", tuned[1]).groups()
    assert float(before) < float(after)


def test_the_result_has_one_encoder(tuned):
    encoders = [pipe.model.get_ref("tok2vec") for _, pipe in spacy.load(tuned[0]).pipeline]
    first, second = (encoder.shims[0].fingerprint for encoder in encoders)
    assert first and first == second


def test_the_result_packages_and_serves_as_a_model(tuned, tmp_path):
    python("-m", "spacy", "package", tuned[0], tmp_path, "--build", "none")
    (packaged,) = tmp_path.glob("en_quore_tuned-*/en_quore_tuned/en_quore_tuned-*")
    result = CliRunner().invoke(app, ["extract", "--model", str(packaged)], input=TEXT)
    assert '"relation": "sold"' in result.stdout


def test_a_kind_that_is_never_labelled_is_taken_from_the_bundle(both):
    assert taught([labelled(both, "Lee | sold | maps")], both) == [{SOLD, IS}]
    docs = [labelled(both, "Lee | sold | maps"), labelled(both, "Lee | *is | a chemist")]
    assert taught(docs, both) == [{SOLD}, {IS}]


def test_links_keep_the_predictions_that_they_do_not_contradict(both):
    supplies = labelled(both, "Lee | *supplies | Norda", partial=True)
    assert taught([supplies], both) == [{SOLD, IS, ("Lee", "supplies", "Norda")}]
    works_as = labelled(both, "Lee | *works as | chemist", partial=True)
    assert taught([works_as], both) == [{SOLD, ("Lee", "works as", "chemist")}]


def test_a_long_doc_is_parted_between_its_relations(both):
    text = "Ada left Rome.  Bo met Cy. He then paid Di.\n\nIt rained."
    doc = labelled(both, "Ada | left | Rome", "Bo | paid | Di", text=text)
    expected = [{("Ada", "left", "Rome")}, {("Bo", "paid", "Di")}, set()]
    assert taught([doc], both) == expected


def test_a_grown_vocabulary_changes_no_prediction_and_is_saved():
    nlp = load_pipeline(None)
    pipe, before = nlp.get_pipe("implicit_tuple"), triples(nlp(TEXT))
    examples = [Example(nlp.make_doc(TEXT), labelled(nlp, "Lee | *outfoxes | Norda"))]
    pipe.initialize(lambda: examples, nlp=nlp, from_bundle=True)
    pipe.from_bytes(pipe.to_bytes())
    assert "outfoxes" in pipe.model.shims[0].frozen().writer.ids
    assert triples(nlp(TEXT)) == before


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = run("fine-tune", LINKS, tmp_path)
    assert (result.exit_code, (tmp_path / "notes.txt").read_text()) == (1, "mine")
    assert "is not empty" in " ".join(result.stderr.split())


def test_an_interrupted_run_leaves_the_earlier_pipeline(tuned, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "labelled_examples", interrupt)
    assert run("fine-tune", LINKS, tuned[0]).exit_code == 130
    assert list(tuned[0].parent.iterdir()) == [tuned[0]]
    assert (tuned[0] / "config.cfg").exists()


def test_the_documented_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/own-data.md").read_text("utf-8")
    Path("rows.jsonl").write_text(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    assert (
        "relations 2; left out: records 0" in run("convert", "rows.jsonl", "-o", "r.spacy").stdout
    )
    for line in re.findall(r"^spacy-quore ((?:convert|fine-tune|extract) .*)", page, re.MULTILINE):
        words = [ROOT / w if w.startswith("examples/") else w for w in shlex.split(line)]
        result = run(*words, *["--steps", 1] * (words[0] == "fine-tune"))
        assert result.exit_code == 0, result.output
