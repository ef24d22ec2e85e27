import json
import os
import sys

import pyarrow
import pyarrow.parquet
import pytest

from spacy_quore import UnreadableError, read_documents

from .test_extract_command import extract, rows

TEXTS = ["Owls hunt voles.", None, "Ada Lund, a chemist, said that the mill does not sell flour."]


def write_table(path, **columns):
    path.parent.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table(columns), path)
    return path


def read_table(path):
    return pyarrow.parquet.read_table(path).to_pylist()


def test_rows_are_documents(tmp_path):
    path = write_table(tmp_path / "a.parquet", Body=TEXTS, key=[7, 8, None])
    found = read_documents(path, text_field="body", id_field="key")
    assert [(d.id, d.text) for d in found] == [("7", TEXTS[0]), (f"{path}:3", TEXTS[2])]


def test_a_folder_of_parts(tmp_path):
    for name in ("day=2/b.parquet", "day=1/a.parquet"):
        write_table(tmp_path / name, text=[name])
    (tmp_path / "_SUCCESS").touch()
    with pytest.warns(UserWarning, match="other types"):
        found = [d.text for d in read_documents(tmp_path)]
    assert found == ["day=1/a.parquet", "day=2/b.parquet"]


def test_bad_rows_and_files_are_named_and_counted(tmp_path):
    write_table(tmp_path / "a.parquet", text=[b"Owls hunt voles.", b"\xff", b"Bees make honey."])
    write_table(tmp_path / "b.parquet", body=["No text column."])
    write_table(tmp_path / "c.parquet", text=[["A", "list"]])
    (tmp_path / "d.parquet").write_text("Not a table.")
    result = extract(tmp_path)
    assert result.exit_code == 1 and len(result.stdout.splitlines()) == 2
    for cause in ("a.parquet, row 2,", "only 'body'", "not text", "is not Parquet", "rows: 4"):
        assert cause in result.stderr
    with pytest.raises(UnreadableError, match="row 2"):
        list(read_documents(tmp_path))


def test_the_output_holds_what_json_lines_do(tmp_path):
    path = write_table(tmp_path / "a.parquet", text=TEXTS)
    assert extract(path, "-o", tmp_path / "out.parquet").exit_code == 0
    expected = rows(extract(path))
    assert len(expected) > 1 and read_table(tmp_path / "out.parquet") == expected


def test_no_relations_give_an_empty_table(tmp_path):
    assert extract("-o", tmp_path / "out.parquet", input=" ").exit_code == 0
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    assert len(table) == 0 and "subject" in table.column_names


def test_a_file_name_that_is_not_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"\\ud800\xff.jsonl")
    path.write_text(json.dumps({"text": TEXTS[0]}))
    assert extract(path, "-o", tmp_path / "out.parquet").exit_code == 0
    assert read_table(tmp_path / "out.parquet")[0]["document"].endswith("\\ud800\ufffd.jsonl:1")


def test_a_table_among_other_documents_is_read_and_an_earlier_output_is_not(tmp_path):
    write_table(tmp_path / "a.parquet", text=TEXTS[:1])
    (tmp_path / "b.txt").write_text("Bees make honey.")
    for _ in range(2):
        assert extract(tmp_path, "-o", tmp_path / "out.parquet").exit_code == 0
        assert [row["subject"] for row in read_table(tmp_path / "out.parquet")] == ["Owls", "Bees"]


def test_standard_output():
    data = extract("--format", "parquet", input=TEXTS[0]).stdout_bytes
    assert [row["subject"] for row in read_table(pyarrow.BufferReader(data))] == ["Owls"]


def test_without_pyarrow_the_command_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    monkeypatch.delitem(sys.modules, "spacy_quore.formats.writers.parquet", raising=False)
    monkeypatch.delattr("spacy_quore.formats.writers.parquet", raising=False)
    result = extract("-o", tmp_path / "out.parquet", input=TEXTS[0])
    assert result.exit_code == 1 and 'pip install "pyarrow"' in result.stderr
