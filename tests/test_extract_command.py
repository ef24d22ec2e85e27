import json
import warnings

import networkx
import pytest
import spacy
from spacy.tokens import DocBin
from typer.testing import CliRunner

import spacy_quore
from spacy_quore import Document
from spacy_quore.cli import app
from spacy_quore.formats import extraction

from .test_docs import blocks

TEXT = "The jury chose\na winner.\n\nAda Lund, a chemist, does not own a car.\n"


def extract(*arguments, **options):
    return CliRunner().invoke(app, ["extract", *map(str, arguments)], **options)


def rows(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_standard_input_gives_json_lines():
    found = rows(extract(input=TEXT))
    assert [(row["subject"], row["relation"], row["object"]) for row in found] == [
        ("The jury", "chose", "a winner"),
        ("Ada Lund", "is", "a chemist"),
        ("Ada Lund", "does not own", "a car"),
    ]
    assert {row["document"] for row in found} == {"-"}


def test_a_folder_and_a_file_saved_on_windows(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "B.TXT").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "empty.txt").touch()
    found = [row | {"document": None, "score": None} for row in rows(extract(tmp_path))]
    assert len(found) == 6 and found[:3] == found[3:]


def test_a_hidden_folder_is_read_only_if_it_is_named(tmp_path):
    (tmp_path / ".trash").mkdir()
    (tmp_path / ".trash/deleted.txt").write_text(TEXT)
    (tmp_path / "kept.txt").write_text(TEXT)
    for folder, name in ((tmp_path, "kept.txt"), (tmp_path / ".trash", "deleted.txt")):
        assert {row["document"] for row in rows(extract(folder))} == {str(folder / name)}


def test_the_table_shows_qualifiers_and_no_control_characters(tmp_path):
    path = tmp_path / "a\x1b[2J.txt"
    path.write_text(TEXT)
    printed = extract(path, "--format", "TABLE").stdout
    assert "negated" in printed and "implicit" in printed and "\x1b" not in printed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Café".encode("latin-1"), "not UTF-8"),
        ("Tea".encode("utf-16-le"), "not UTF-8"),
    ],
    ids=["latin-1", "utf-16"],
)
def test_a_bad_file_is_named_and_the_earlier_output_survives(tmp_path, content, message):
    (tmp_path / "bad.txt").write_bytes(content)
    (tmp_path / "out.jsonl").write_text("earlier")
    result = extract(tmp_path / "bad.txt", "--output", tmp_path / "out.jsonl")
    printed = " ".join(result.stderr.split())
    assert result.exit_code == 1 and "bad.txt" in printed and message in printed
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    assert extract(tmp_path, "--output", tmp_path / "a.txt").exit_code == 1
    assert (tmp_path / "a.txt").read_text() == TEXT


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.txt"],
        ["--model", "missing"],
        ["--lang", "de"],
        ["--lang", "qq"],
        ["--encoding", "utf-9"],
    ],
)
def test_a_bad_option_gives_a_message(arguments):
    result = extract(*arguments, input=TEXT)
    assert result.exit_code == 1 and arguments[-1] in result.stderr


def triples(result):
    return [(row["subject"], row["relation"], row["object"]) for row in rows(result)]


def test_unreadable_files_are_named_and_the_others_are_finished(tmp_path):
    (tmp_path / "a.pdf").write_text("Not a PDF")
    (tmp_path / "b.md").write_text(TEXT)
    (tmp_path / "c.txt").symlink_to("gone.txt")
    (tmp_path / "d.xlsx").touch()
    (tmp_path / "~$lock.docx").touch()
    result = extract(tmp_path, "--output", tmp_path / "out.graphml")
    skipped, damaged, gone, summary = result.stderr.strip().splitlines()
    assert ".xlsx (1)" in skipped and "a.pdf is damaged" in damaged and "c.txt cannot" in gone
    assert result.exit_code == 1 and "2" in summary
    assert networkx.read_graphml(tmp_path / "out.graphml").number_of_edges() == 3


@pytest.mark.parametrize("options", [["a.jsonl"], ["a.csv"], ["graph", "--format", "neo4j"]])
def test_an_output_among_the_documents_is_not_read_back(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)
    first, second = (extract(".", "--output", *options) for _ in range(2))
    assert first.exit_code == second.exit_code == 0, second.output


def test_a_table_among_the_documents_is_never_overwritten(tmp_path):
    (tmp_path / "a.csv").write_text("text\nOwls hunt voles.\n")
    assert "also an input" in extract(tmp_path, "--output", tmp_path / "a.csv").stderr


def test_an_interrupted_run_keeps_the_earlier_output(tmp_path, monkeypatch):
    def interrupted(results):
        yield next(results)
        raise KeyboardInterrupt

    monkeypatch.setattr(extraction, "count_tokens", interrupted)
    (tmp_path / "out.jsonl").write_text("earlier")
    assert extract("--output", tmp_path / "out.jsonl", input=TEXT).exit_code != 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_table_on_standard_input():
    table = "Key;Body\nk7;The café sells tea.\n".encode("cp1252")
    options = ["--text-field", "body", "--id-field", "key", "--encoding", "cp1252"]
    (row,) = rows(extract("--input-format", "csv", *options, input=table))
    assert (row["document"], row["subject"]) == ("k7", "The café")
    assert "--input-format" in extract(*options, input=table).stderr


def test_a_warning_is_one_plain_line():
    with warnings.catch_warnings():
        warnings.resetwarnings()
        result = extract(input="The depot stocks " + "nails, " * 80 + "and glue.")
    (line,) = result.stderr.splitlines()
    assert line.startswith("Warning: A sentence of more than") and result.exit_code == 0


def test_a_markdown_manual_gives_the_same_clean_result_each_run(tmp_path):
    section = (
        "## The *pump*\nThe **pump** feeds\n[the boiler](boiler.md).\n\n"
        "```sh\nThe script wipes the disk.\n```\n\n"
        "- The valve calls `close(now=True)`\n- `pumpctl` starts the <b>motor</b>\n\n"
    )
    (tmp_path / "manual.md").write_text(section * 30)
    first, second = extract(tmp_path), extract(tmp_path)
    expected = [("The pump", "feeds", "the boiler"), ("pumpctl", "starts", "the motor")]
    assert triples(first) == expected * 30 and first.stdout == second.stdout


def test_a_text_longer_than_max_length_keeps_its_offsets(nlp, monkeypatch):
    text = "Bees make honey.\n\n  Cows give\nmilk. The lighthouse guides trawlers.\n\n" * 5
    whole = [relation.to_dict() for relation in nlp(text)._.relations]
    monkeypatch.setattr(nlp, "max_length", 60)
    results = list(spacy_quore.extract(nlp, [Document("a", text), Document("a", text)]))
    found = [record for result in results for record in result.records()]
    assert len(results) > 5 and len(whole) == 15
    for key in ("arguments", "slots", "sentence"):
        assert [record[key] for record in found] == [record[key] for record in whole] * 2


def test_a_doc_bin_gets_new_relations_in_place_of_its_own(tmp_path, nlp):
    doc = nlp("Owls hunt voles.")
    (found,) = doc._.relations
    doc._.relations = [
        spacy_quore.Relation(arguments=found.arguments, sentence=doc[:], phrase="fear")
    ]
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "a.spacy")
    assert triples(extract(tmp_path)) == [("Owls", "hunt", "voles")]


def test_a_pipeline_with_no_relation_pipe_is_refused():
    with pytest.raises(ValueError, match="add_pipe"):
        spacy_quore.extract(spacy.blank("en"), [])


def test_the_manual_s_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "a.md").write_text("Owls hunt *voles*.")
    names = {}
    for block in blocks("docs/inputs.md", "python"):
        exec(block, names)
    assert "(Owls; hunt; voles)" in capsys.readouterr().out
