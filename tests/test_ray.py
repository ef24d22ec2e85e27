"""On a real cluster of this machine, which stays on loopback."""

import ipaddress
import os
import signal
import socket

import psutil
import pytest
import ray
import spacy
import torch
from spacy.language import Language
from typer.main import get_command

from spacy_quore import Document, export, extract
from spacy_quore.adapters.ray import Summary, extract_with_ray
from spacy_quore.adapters.ray_cluster import cluster
from spacy_quore.cli import app
from spacy_quore.formats import extraction

from .test_extract_command import extract as command
from .test_parquet import read_table, write_table

TEXTS = [f"The mill sold {number} sacks to a baker." for number in range(2, 12)]
DOCUMENTS = [
    *(Document(f"row {number}", text) for number, text in enumerate(TEXTS)),
    Document("long", "\n\n".join(['A sign says "start_token": 4 in red.', *TEXTS[:3]] * 2)),
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(extraction, "BATCH_CHARACTERS", 60)
    monkeypatch.setattr(extraction, "PIECE_LENGTH", 50)


@pytest.fixture(scope="class")
def running():
    with cluster(cpus=2):
        yield


def watched_pipeline(folder):
    """It logs who reads each Doc. At the sixth row, it does what the file `fault` says, once."""

    @Language.component(folder.name)
    def watcher(doc):
        with (folder / "log").open("a") as log:
            print(os.getpid(), id(watcher), torch.get_num_threads(), file=log)
        if " 7 sacks" in doc.text and (folder / "fault").exists():
            fault = (folder / "fault").read_text()
            (folder / "fault").unlink()
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise ValueError(fault)
        return doc

    nlp = spacy.blank("en")
    for name in (folder.name, "quore_relation"):
        nlp.add_pipe(name)
    export(extract(nlp, DOCUMENTS), folder / "alone.jsonl")
    (folder / "log").unlink()
    return nlp


def log(folder):
    return [tuple(line.split()) for line in (folder / "log").read_text().splitlines()]


@pytest.mark.usefixtures("running")
class TestOnACluster:
    def test_a_killed_worker_loses_and_doubles_no_row(self, tmp_path, capsysbinary):
        nlp = watched_pipeline(tmp_path)
        (tmp_path / "fault").write_text("kill")
        extract_with_ray(nlp, DOCUMENTS, None)
        assert not (tmp_path / "fault").exists()
        expected = (tmp_path / "alone.jsonl").read_bytes()
        assert expected.count(b"\n") >= 16 and capsysbinary.readouterr().out == expected
        pids, _, threads = map(set, zip(*log(tmp_path), strict=True))
        assert len(set(log(tmp_path))) == len(pids) >= 2 and threads == {"1"}

    def test_a_rerun_does_only_what_a_failed_run_left(self, tmp_path):
        nlp, output = watched_pipeline(tmp_path), tmp_path / "out.jsonl"
        (tmp_path / "fault").write_text("a bad moment")
        output.write_text("earlier")
        with pytest.raises(ChildProcessError, match="a bad moment"):
            extract_with_ray(nlp, DOCUMENTS, output, workers=1)
        assert output.read_text() == "earlier"

        (tmp_path / "log").unlink()
        run = extract_with_ray(nlp, DOCUMENTS, output, cpus_per_worker=2)
        assert 0 < run.skipped < run.batches
        assert len(log(tmp_path)) == 2 * (run.batches - run.skipped)
        assert {threads for *_, threads in log(tmp_path)} == {"2"}
        assert extract_with_ray(nlp, DOCUMENTS, output) == Summary(run.batches, run.batches)
        assert output.read_bytes() == (tmp_path / "alone.jsonl").read_bytes()

    def test_the_command_with_parquet_and_bad_rows(self, tmp_path):
        table = write_table(tmp_path / "a.parquet", text=[*TEXTS[:2], "猫头鹰在夜里捕捉田鼠。"])
        (tmp_path / "b.jsonl").write_text('{"text": "Owls hunt voles."}\n{"text": [1]}\n')
        inputs = [table, tmp_path / "b.jsonl"]
        alone = command(*inputs, "-o", tmp_path / "alone.parquet")
        first, second = (
            command("--ray", "auto", *inputs, "-o", tmp_path / "out.parquet", "--processes", 1)
            for _ in range(2)
        )
        for result in (alone, first, second):
            assert result.exit_code == 1 and "b.jsonl, line 2," in result.stderr
            assert "rows: 1." in result.stderr and result.stderr.count("skips Chinese") == 1
        assert "earlier" not in first.stderr and "earlier: 2 of 2" in second.stderr
        found = read_table(tmp_path / "out.parquet")
        assert len(found) == 3 and found == read_table(tmp_path / "alone.parquet")

    def test_it_stays_on_loopback_and_has_no_api_server(self):
        addresses, commands = [], []
        for process in psutil.Process().children(recursive=True):
            try:
                sockets = process.net_connections()
                commands += process.cmdline()
            except psutil.NoSuchProcess:
                continue
            addresses += [end.ip for one in sockets for end in (one.laddr, one.raddr) if end]
        plain = {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses}
        assert plain and all(address.is_loopback for address in plain)
        assert not any(word.endswith("dashboard.py") for word in commands)
        usage = ray.remote(lambda: os.environ["RAY_USAGE_STATS_ENABLED"])
        assert ray.get(usage.remote()) == "0"


@pytest.mark.parametrize(
    ("arguments", "address", "inputs"),
    [
        ("--ray", "local", []),
        ("--ray a.jsonl", "local", ["a.jsonl"]),
        ("--ray -", "local", ["-"]),
        ("a.jsonl --ray -o b.jsonl", "local", ["a.jsonl"]),
        ("--ray auto a.jsonl", "auto", ["a.jsonl"]),
        ("--ray head:6379 a.jsonl", "head:6379", ["a.jsonl"]),
        ("--ray notes:12", "local", ["notes:12"]),
        ("--ray=notes:12", "notes:12", []),
        ("-- --ray", None, ["--ray"]),
    ],
)
def test_the_address_is_optional(tmp_path, monkeypatch, arguments, address, inputs):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes:12").touch()
    parsed = get_command(app).commands["extract"].make_context("extract", arguments.split()).params
    assert (parsed["ray"], list(map(str, parsed["inputs"] or ()))) == (address, inputs)


def test_what_cannot_work_is_refused_at_once(nlp, tmp_path):
    def refusal(*arguments):
        result = command("--ray", *arguments, input=TEXTS[0])
        assert result.exit_code == 1
        return " ".join(result.stderr.split())

    assert "JSON lines or Parquet" in refusal("-o", tmp_path / "out.csv")
    with socket.socket() as ours:  # Bound and not listening, so that nothing else has the port.
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "No Ray cluster answers" in refusal(address)
        assert "Ray Client" in refusal(f"ray://{address}")
    with pytest.raises(ValueError, match="1 or more"):
        extract_with_ray(nlp, DOCUMENTS, None, workers=0)
