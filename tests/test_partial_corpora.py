import gzip
import hashlib
from types import SimpleNamespace

import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.corpora import held_out, partial
from spacy_quore.corpora.knowledgenet import Check
from spacy_quore.corpora.wikidata import read_link
from spacy_quore.gold import PARTIAL, STRINGS
from spacy_quore.scoring.knowledgenet import score_knowledgenet

from .util import make_relation, triples

NLP = spacy.blank("en")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def question(sentence, *triple):
    return dict(
        zip(("sentence", "subject", "relation", "object"), (sentence, *triple), strict=True)
    )


def wiki80(text, relation, head, tail):
    return {"token": text.split(" "), "relation": relation, "h": {"pos": head}, "t": {"pos": tail}}


@pytest.fixture
def assets(tmp_path):
    downloads = tmp_path / "downloads"
    mentions = [[{"sent_id": s, "pos": [p, p + 1]}] for s, p in ((0, 0), (0, 2), (1, 0))]
    document = {
        "sents": [["Macon", ",", "Georgia", "grew"], ["Atlanta", "too"]],
        "vertexSet": mentions,
        "labels": [{"r": r, "h": h, "t": t} for r, h, t in (("P150", 1, 0), ("P131", 0, 1))]
        + [{"r": "P131", "h": 2, "t": 1}, {"r": "P1", "h": 0, "t": 1}],
    }
    check = {"text": "Kay of Leeds sang.", "property": "CEO", "subject": None, "object": None}
    rows = {
        "re-docred/dev_revised.json": [[document]],
        "re-oie2016/Re-OIE2016.json": [{}],
        "quore-lsoie-wiki/LS_WIKI_TEST_QM.json": [{}],
        "knowledgenet/facts.jsonl": [check],
        "fewrel/val_wiki.json": [{}],
        "fewrel/wiki80_dev.txt": [
            wiki80("\n Ito of \xa0 Osaka sang .", "residence", [1, 2], [4, 5]),
            wiki80("Kay of Leeds sang .", "residence", [0, 1], [2, 3]),
        ],
        "../regression_inputs.txt": [],
    } | {name: [] for name in (*held_out._TABLES, held_out.SAOKE_TEST, *held_out.COER_TEST)}
    for name, lines in rows.items():
        (downloads / name).parent.mkdir(parents=True, exist_ok=True)
        srsly.write_jsonl(downloads / name, lines)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("P131", "H , T", "H is in T"),
        ("P150", "T in the H", "T is in H"),
        ("P50", "T 's \" H", "T wrote H"),
        ("P22", "H , the son of T", "H is the son of T"),
        ("P22", "H 's father , T", "T is the father of H"),
        ("P27", "T singer H", "H has nationality T"),
        ("P570", "H ( 1724 – T", "H died in T"),
        ("P131", "H lies in T", None),
        ("P131", "T , H", None),
        ("P27", "T under H", None),
    ],
)
def test_a_property_is_worded_only_where_no_verb_states_it(name, text, expected):
    words = text.split()
    found = read_link(name, words, *((words.index(w), words.index(w) + 1) for w in "HT"))
    assert (found and f"{words[found[1][0]]} {found[0]} {words[found[2][0]]}") == expected


def test_redocred_counts_what_it_drops(assets):
    outcomes = partial.read_redocred(assets / "downloads/re-docred/dev_revised.json")
    (doc,), dropped = partial.to_docs(outcomes, NLP)
    assert triples(doc) == [("Macon", "is in", "Georgia")]
    assert dropped == {"duplicate": 1, "not in one sentence": 1, "no phrase for the property": 1}


def test_a_question_needs_written_arguments_and_an_unwritten_relation():
    doc = NLP("Fed chair Powell indicates a hike.")
    doc.user_data[STRINGS] = [
        ("powell", "works for", "Fed"),
        ("Powell", "indicated", "a hike"),
        ("Powell", "works for", "the bank"),
    ]
    (doc,), dropped = partial.to_docs(partial.question_pairs([doc], NLP), NLP)
    assert triples(doc) == [("Powell", "works for", "Fed")]
    assert dropped == {"relation is written": 1, "argument not in the sentence": 1}


def test_the_command_keeps_held_out_sentences_out_of_every_file(assets):
    names = ("Al", "Bo", "Cy", "Kay")
    rows = [question(f"{name} of Leeds sang.", name, "is from", "Leeds") for name in names]
    srsly.write_jsonl(assets / "q.jsonl", rows)
    result = run(
        "convert-implicit", assets / "q.jsonl", "-o", assets, "--assets", assets, "--dev-size", 1
    )
    assert result.exit_code == 0, result.output

    def read(name):
        return list(DocBin().from_disk(assets / f"{name}.spacy").get_docs(NLP.vocab))

    train, (dev,) = read("questions-train"), read("questions-dev")
    assert sorted(doc.user_data[STRINGS][0][0] for doc in (*train, dev)) == ["Al", "Bo", "Cy"]
    assert [doc.text for doc in read("partial/questions")] == [doc.text for doc in train]
    (doc,) = read("partial/fewrel")
    assert triples(doc) == [("Ito", "is from", "Osaka")]
    assert doc.user_data[PARTIAL]


def test_the_command_rejects_other_json_lines(assets):
    srsly.write_jsonl(assets / "q.jsonl", [{"text": "No tuple."}])
    result = run("convert-implicit", assets / "q.jsonl", "-o", assets, "--assets", assets)
    assert result.exit_code == 1
    assert "spacy-quore questions" in result.output


def test_an_asset_with_no_url_comes_only_from_a_mirror_that_has_it(tmp_path, monkeypatch):
    monkeypatch.delenv("SPACY_QUORE_MIRROR", raising=False)
    row = f"a.txt\t{hashlib.md5(b'a').hexdigest()}\ta.txt.gz\t"
    (tmp_path / "manifest.tsv").write_text(f"file\tmd5\tmirror\turl\n{row}\n")
    for mirror in ([], ["--mirror", tmp_path]):
        assert run("fetch", "--assets", tmp_path, *mirror).exit_code == 0
    assert not (tmp_path / "downloads").exists()
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a"))
    assert run("fetch", "--assets", tmp_path, "--mirror", tmp_path).exit_code == 0
    assert (tmp_path / "downloads/a.txt").read_text() == "a"


def test_knowledgenet_is_scored_by_phrase_and_direction_without_pronouns():
    class Pipeline:
        pipeline = [("implicit_tuple", SimpleNamespace(extension="relations"))]

        def pipe(self, texts):
            for doc in NLP.pipe(texts):
                storage.write(doc, [make_relation(doc, "Lee | *is the founder of | Norda")])
                yield doc

    text, norda, lee, he = "Norda founder Lee says he won.", (0, 5), (14, 17), (23, 25)
    checks = [
        Check(text, "FOUNDED_BY", (norda, lee)),
        Check(text, "FOUNDED_BY", (lee, norda)),
        Check(text, "FOUNDED_BY", (norda, he)),
        Check(text, "CEO", None),
    ]
    expected = {"found": 0.5, "linked": 1, "false_alarm": 0, "facts": 2, "negatives": 1}
    assert score_knowledgenet(Pipeline(), checks)["all"] == expected
