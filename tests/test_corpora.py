import gzip
import hashlib
import json
import tarfile
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_quore import storage
from spacy_quore.corpora.augment import augment
from spacy_quore.corpora.downloads import Asset, fetch
from spacy_quore.corpora.held_out import HeldOut
from spacy_quore.corpora.labelled import read_labelled, to_doc
from spacy_quore.scoring.systems import Finding
from spacy_quore.scoring.tuples import pair_up

from .util import make_relation, triples

ASSETS = Path(__file__).parent.parent / "assets"
DATA = b"one line\n"
tokenize = spacy.blank("en")


@pytest.fixture
def asset(tmp_path):
    (tmp_path / "upstream.txt").write_bytes(DATA)
    url = (tmp_path / "upstream.txt").as_uri()
    return Asset("set/a.txt", hashlib.md5(DATA).hexdigest(), "set/a.txt.gz", url)


def test_a_url_and_both_kinds_of_mirror_give_the_same_file(asset, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / asset.mirror).write_bytes(gzip.compress(DATA))
    with tarfile.open(tmp_path / "set/all.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "upstream.txt", "a.txt")
    fetch(asset, tmp_path / "0")
    fetch(asset, tmp_path / "1", mirror=tmp_path)
    fetch(asset._replace(mirror="set/all.tar.gz"), tmp_path / "2", mirror=tmp_path)
    assert [(tmp_path / name / asset.file).read_bytes() for name in "012"] == [DATA] * 3


def test_a_damaged_file_is_fetched_again_and_a_good_one_is_not(asset, tmp_path):
    fetch(asset, tmp_path)
    (tmp_path / asset.file).write_text("damaged")
    fetch(asset, tmp_path)
    (tmp_path / "upstream.txt").unlink()
    fetch(asset, tmp_path)
    assert (tmp_path / asset.file).read_bytes() == DATA


def test_a_failed_fetch_names_the_asset_and_leaves_no_file(asset, tmp_path):
    with pytest.raises(ValueError, match="set/a.txt .* has the MD5"):
        fetch(asset._replace(md5="0" * 32), tmp_path)
    with pytest.raises(ValueError, match="Could not fetch set/a.txt"):
        fetch(asset, tmp_path, mirror=tmp_path)
    assert not (tmp_path / asset.file).exists()


def test_a_stand_off_row_is_joined_checked_and_unescaped(tmp_path):
    text = "Lu -LRB- 5 -RRB- left Oslo ."
    relation = {"arguments": [[0, 2], [22, 26]], "slots": [[[17, 21]]]}
    row = {"source": "a:1", "sha1": hashlib.sha1(text.encode()).hexdigest()[:12]}
    path = tmp_path / "rows.jsonl"
    path.write_text(json.dumps(row | {"relations": [relation]}))
    (doc,) = (to_doc(row, tokenize) for row in read_labelled(path, {"a:1": text}))
    assert (doc.text, triples(doc)) == ("Lu ( 5 ) left Oslo .", [("Lu", "left", "Oslo")])
    with pytest.raises(ValueError, match="a:1, which is missing or has changed"):
        list(read_labelled(path, {"a:1": "Other text."}))


def test_the_filter_ignores_spelling_of_punctuation_and_looks_inside_passages():
    held_out = HeldOut(["Lu -LRB- 5 -RRB- did n't go ."])
    assert not held_out.admits(tokenize("It rained. LU (5) DIDN'T GO."))
    assert held_out.admits(tokenize("Lu did go."))


def test_augmented_copies_keep_their_relations():
    doc = tokenize("Ada Lund doesn't own a car.")
    storage.write(doc, [make_relation(doc, "Ada Lund | doesn't own | a car", negated=True)])
    copies = list(augment([doc] * 30, tokenize, share=1, seed=0))
    assert len({copy.text for copy in copies}) == 5
    for copy in copies:
        (relation,) = storage.read(copy)
        assert relation.negated
        assert " ".join(relation.triples[0]).lower() == "ada lund doesn't own a car"


def test_every_written_row_converts():
    rows = [
        row for path in ASSETS.glob("model-labelled/*.en.jsonl") for row in srsly.read_jsonl(path)
    ]
    written = [row for row in rows if "text" in row]
    assert written
    for row in written:
        assert len(storage.read(to_doc(row, tokenize))) == len(row["relations"])


def test_hits_need_three_quarters_of_the_words_and_pair_one_to_one():
    doc = tokenize("The old mill houses a library.")
    gold = [make_relation(doc, "The old mill | houses | a library")]
    near, far = (make_relation(doc, f"{s} | houses | a library") for s in ("old mill", "mill"))
    assert pair_up([far], gold) == {}
    assert pair_up([near], gold) == {0: 0}
    assert pair_up([near, gold[0]], gold) == {1: 0}


def test_benchmark_tuples_use_the_benchmarks_own_words():
    doc = tokenize("Lu sent ( old ) maps to Oslo .")
    relation = make_relation(doc, "Lu | sent | ( old ) maps | to | Oslo")
    finding = Finding("Lu sent -LRB- old -RRB- maps to Oslo .", relation)
    assert finding.whole().triple == ("Lu", "sent", "-LRB- old -RRB- maps to Oslo")
    assert list(finding.triples())[1].triple == ("Lu", "sent -LRB- old -RRB- maps to", "Oslo")


def test_a_doc_that_is_not_annotated_gets_no_copy():
    assert len(list(augment([tokenize("Lu left Oslo.")], tokenize, share=1, seed=0))) == 1


def test_each_sentence_of_a_held_out_passage_is_held_out():
    assert not HeldOut(["Lu left Oslo. Bo met Kim."]).admits(tokenize("Bo met Kim."))
