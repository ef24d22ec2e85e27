import json

import pytest
from typer.testing import CliRunner

from spacy_quore.cli import app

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
        (b"a" * 1_000_001, "more than 1,000,000 characters"),
    ],
    ids=["latin-1", "utf-16", "long"],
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
    "arguments", [["missing.txt"], ["--model", "missing"], ["--lang", "de"], ["--lang", "qq"]]
)
def test_a_bad_option_gives_a_message(arguments):
    result = extract(*arguments, input=TEXT)
    assert result.exit_code == 1 and arguments[-1] in result.stderr
