"""Output takes the place of an earlier result only when it is complete."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spacy_quore.formats.writers import Format, format_for, write

from .graph_samples import samples


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def failing(error):
    yield from samples()[:3]
    raise error


@pytest.mark.parametrize("format", list(Format))
@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failed_run_changes_nothing(format, error, tmp_path):
    write(samples(), format, tmp_path / "good")
    before = contents(tmp_path)
    for name in ("good", "new"):
        with pytest.raises(error):
            write(failing(error), format, tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("format", [f for f in Format if f != Format.neo4j])
def test_standard_output_gets_the_same_bytes(format, tmp_path, capsysbinary):
    write(samples(), format, tmp_path / "out")
    write(samples(), format, None)
    assert capsysbinary.readouterr().out == (tmp_path / "out").read_bytes()


@pytest.mark.parametrize("format", [Format.jsonl, Format.csv, Format.ttl])
def test_output_streams(format, capsysbinary):
    def results():
        yield samples()[0]
        assert b"tapestry" in capsysbinary.readouterr().out

    write(results(), format, None)


def test_neo4j_leaves_the_other_files_of_its_folder(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(samples(), Format.neo4j, tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["nodes.csv", "notes.txt", "relationships.csv"]


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")
def test_links_modes_and_pipes_are_kept(tmp_path):
    target, link, pipe = tmp_path / "target", tmp_path / "link", tmp_path / "pipe"
    target.touch(0o600)
    link.symlink_to(target)
    write(samples(), Format.jsonl, link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write(samples(), Format.jsonl, pipe)
    assert pipe.is_fifo() and received.result() == target.read_bytes() != b""


@pytest.mark.parametrize(
    "format, name, message",
    [
        (Format.neo4j, None, "Name a folder"),
        (Format.neo4j, "file", "needs a folder"),
        (Format.csv, ".", "is a folder"),
        (Format.csv, "missing/out.csv", "does not exist"),
    ],
)
def test_a_wrong_place_is_refused_before_any_work(format, name, message, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match=message):
        write(failing(AssertionError), format, name and tmp_path / name)


def test_the_suffix_names_the_format():
    names = ["a.TTL", "a.b.graphml", "a.txt", "a"]
    assert [format_for(Path(name)) for name in names] == [Format.ttl, Format.graphml, None, None]
