import json
import random
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.corpora.annotations.files import read_annotations
from spacy_quore.corpora.annotations.labels import written
from spacy_quore.gold import PARTIAL

from .util import triples

EXAMPLES = sorted((Path(__file__).parent.parent / "examples/annotations").iterdir())
TEXT = "Ada joined Norda in May."
WORKS_FOR, REVERSED = ("Ada", "works for", "Norda"), ("Norda", "works for", "Ada")
BLANK = spacy.blank("en")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def doccano(text=TEXT, head=(0, 3), child=(11, 16), label="WORKS_FOR"):
    spans = enumerate((head, child))
    return {
        "text": text,
        "entities": [{"id": i, "start_offset": a, "end_offset": b} for i, (a, b) in spans],
        "relations": [{"from_id": 0, "to_id": 1, "type": label}],
    }


def prodigy(answer="accept"):
    ends = {"head_span": {"start": 0, "end": 3}, "child_span": {"start": 11, "end": 16}}
    return {"text": TEXT, "relations": [ends | {"label": "WORKS_FOR"}], "answer": answer}


def annotation(head=(0, 3), child=(11, 16), link=None, **fields):
    regions = [
        {"id": words, "to_name": "text", "value": {"start": start, "end": end, "text": words}}
        for words, (start, end) in (("Ada", head), ("Norda", child))
    ]
    usual = {"type": "relation", "from_id": "Ada", "to_id": "Norda", "labels": ["WORKS_FOR"]}
    return {"result": [usual | (link or {}), *regions], **fields}


def task(*annotations, **data):
    return {"data": data or {"text": TEXT}, "annotations": list(annotations)}


@pytest.fixture
def save(tmp_path):
    def save(*records):
        path = tmp_path / "labels.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return save


@pytest.fixture
def read(save):
    return lambda *records, nlp=BLANK: read_annotations(save(*records), nlp)


def test_the_three_example_exports_agree():
    first, *others = (list(map(triples, read_annotations(p, BLANK).docs)) for p in EXAMPLES)
    assert others == [first, first]
    assert first[1] == [("Norda", "is regulated by", "the Harbour Board")]


def test_row_32_offsets_are_aligned_and_unusable_records_are_named(save, tmp_path):
    path = save(doccano(child=(11, 17)), doccano(child=(11, 99)) | {"id": 7}, prodigy("reject"))
    result = run("convert", path, "--output", tmp_path / "new/train.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "new/train.spacy").get_docs(BLANK.vocab)
    assert result.exit_code == 0
    assert [argument.text for argument in storage.read(doc)[0].arguments] == ["Ada", "Norda"]
    assert "texts 1, relations 1; left out: records 2, relations 1" in result.stdout
    assert "line 2, id 7, link 1 has the offsets [11, 99]" in result.stderr
    assert "line 3, record 3, was rejected" in result.stderr


@pytest.mark.parametrize("label", ["WORKS_FOR", "worksFor", "WorksFor", "works-for", " Works for"])
def test_labels_become_words(label):
    assert written(label) == "works for"


@pytest.mark.parametrize(
    "layout",
    [
        lambda records: "\ufeff" + "\r\n\r\n".join(map(json.dumps, records)) + "\r\n",
        lambda records: json.dumps(records),
        lambda records: json.dumps(records, indent=2).replace("\n", "\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_files_as_people_save_them(layout, encoding, tmp_path):
    path = tmp_path / "export.txt"
    path.write_bytes(layout([doccano(), prodigy(), task(annotation())]).encode(encoding))
    found = read_annotations(path, BLANK)
    assert (list(map(triples, found.docs)), found.lost_records) == ([[WORKS_FOR]] * 3, [])


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", [WORKS_FOR]), ("left", [REVERSED]), ("bi", [WORKS_FOR, REVERSED])],
)
def test_label_studio_directions(direction, expected, read):
    assert triples(read(task(annotation(link={"direction": direction}))).docs[0]) == expected


def test_label_studio_prefers_ground_truth_then_the_latest(read):
    old = annotation(id=1, updated_at="2026-01-01", link={"direction": "left"})
    new = annotation(id=2, updated_at="2026-02-01")
    cancelled = {"updated_at": "2026-03-01", "was_cancelled": True, "result": []}
    found = read(task(new, old, cancelled), task(new, old | {"ground_truth": True}))
    assert list(map(triples, found.docs)) == [[WORKS_FOR], [REVERSED]]
    assert [line[-12:] for line in found.passed_over] == ["annotation 1", "annotation 2"]


def test_label_studio_text_under_any_name_and_from_cloud_storage(read):
    data = {"text": "A heading that is longer than the body is.", "body": TEXT}
    found = read(task(annotation(), **data), annotation(task={"data": data}))
    assert [doc.text for doc in found.docs] == [TEXT, TEXT]


@pytest.mark.parametrize("seed", range(10))
def test_every_way_of_counting_finds_the_same_words(seed, read):
    before = "".join(random.Random(seed).choices(["🙂 ", "é ", "so\r\n", "𝔸 ", "and "], k=6))
    text = before + TEXT
    for counted in (before, before.replace("\r\n", "\n")):
        for shift in (len(counted), len(counted.encode("utf-16-le")) // 2):
            spans = (shift, shift + 3), (shift + 11, shift + 16)
            found = read(doccano(text, *spans), task(annotation(*spans), text=text))
            assert list(map(triples, found.docs)) == [[WORKS_FOR]] * 2


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (prodigy("ignore"), "was ignored"),
        ({"text": TEXT, "spans": [], "answer": "accept"}, "has no field 'relations'"),
        (task(), "has no annotation"),
        (task(annotation(was_cancelled=True)), "was cancelled"),
        (task(annotation(link={"labels": []})), "has no label"),
        (task(annotation(link={"to_id": "gone"})), "does not join two regions"),
        (task(annotation(child=(4, 10))), "marks 'Norda', but its offsets hold 'joined'"),
        ({"annotation_id": 1, "text": TEXT}, "JSON-MIN"),
        (doccano() | {"entities": [], "relations": []}, "has no entities"),
        (doccano(child=(3, 4)), "only white space"),
        (doccano(child=(0, 2)), "to itself"),
        (doccano("Ada left. Norda grew.", child=(10, 15)), "not within one sentence"),
        (doccano(label="a b c d e f g h i"), "more than 8 words"),
        (doccano() | {"relations": 5}, "malformed"),
        ({"text": " ", "relations": []}, "has no text"),
        ({"text": TEXT, "relations": [{"arguments": [[0, 3], [11, 16]]}]}, "either spans"),
        (
            {"text": TEXT, "relations": [{"arguments": [[0, 1], [4, 9]], "slots": [[[1, 3]]]}]},
            "share",
        ),
        ({"words": []}, "no known format"),
        ("words", "not a JSON object"),
    ],
)
def test_what_is_unusable_is_named_and_costs_only_itself(record, cause, read):
    found = read(prodigy(), record, doccano())
    assert (len(found.docs), len(found.lost_records)) == (2, 1)
    assert any(cause in p and "line 2" in p for p in found.lost_records + found.lost_relations)


def test_a_row_is_complete_unless_it_lost_a_relation(read):
    good = {"arguments": [[0, 3], [11, 16]], "slots": [[[4, 10]]], "neg": True}
    rows = ({"text": TEXT, "relations": many} for many in ([good], [], [good, {}]))
    docs = read(*rows).docs
    assert [bool(doc.user_data.get(PARTIAL)) for doc in docs] == [False, False, True]
    assert storage.read(docs[0])[0].negated
    assert storage.read_gold(docs[1]) == ()


def test_links_teach_quore_relation_nothing(read, nlp):
    examples = [Example(nlp.make_doc(TEXT), doc) for doc in read(doccano()).docs]
    (lesson,) = nlp.get_pipe("quore_relation")._training_job(examples).items
    assert not (lesson.complete or lesson.tuples or lesson.queries)


def test_chinese_is_aligned_by_character(read):
    record = doccano("林青加入了北辰公司。", (0, 2), (5, 9), "任职于")
    assert triples(read(record, nlp=spacy.blank("zh")).docs[0]) == [("林青", "任职于", "北辰公司")]


def test_what_extract_wrote_is_read_back(tmp_path, read):
    source, output = tmp_path / "notes.txt", tmp_path / "found.jsonl"
    source.write_text("The jury chose a winner.\n\nLee, a chemist, did not sell maps to Norda.")
    assert run("extract", source, "--output", output).exit_code == 0
    lines = list(map(json.loads, output.read_text().splitlines()))
    docs = read(*lines).docs
    fields = ("label", "implicit", "negated")
    found = [tuple(r.to_dict()[f] for f in fields) for doc in docs for r in storage.read(doc)]
    assert (len(docs), found) == (2, [tuple(line[f] for f in fields) for line in lines])
    assert "has the object 'a loser'" in read(lines[0] | {"object": "a loser"}).lost_relations[0]


@pytest.mark.parametrize("content", [b"", b"plain words", b'{"text": "caf\xe9"}', b'{"text": '])
def test_a_useless_file_leaves_the_earlier_output(content, tmp_path):
    source, output = tmp_path / "labels.json", tmp_path / "train.spacy"
    source.write_bytes(content)
    output.write_text("earlier")
    result = run("convert", source, "--output", output)
    assert (result.exit_code, output.read_text()) == (1, "earlier")
    assert "labels.json" in result.stderr
