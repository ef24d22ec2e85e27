"""project.yml, and the steps that depend on its size."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
import typer
from typer.testing import CliRunner
from weasel.util import load_project_config

from spacy_quore.cli import app
from spacy_quore.cli.corpus import read_docs

ROOT = Path(__file__).parent.parent


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    return tmp_path


def steps(project, workflow, **variables):
    overrides = {f"vars.{name}": value for name, value in variables.items()}
    config = load_project_config(project, overrides=overrides)
    commands = {command["name"]: command for command in config["commands"]}
    return [commands[name] for name in config["workflows"][workflow]]


def scripts(*arguments, **variables):
    return [shlex.split(line) for step in steps(*arguments, **variables) for line in step["script"]]


@pytest.mark.parametrize("workflow", ["all", "paper", "english", "chinese", "implicit"])
def test_every_step_names_a_command_and_options_that_exist(project, workflow):
    commands = typer.main.get_command(app).commands
    ours = [words[3:] for words in scripts(project, workflow) if words[2] == "spacy_quore"]
    assert ours
    for name, *words in ours:
        known = {option for p in commands[name].params for option in p.opts + p.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize("size", ["tiny", "full"])
def test_all_writes_only_to_the_folders_of_its_size(project, size):
    chain = steps(project, "all", size=size)
    outputs = [path for step in chain for path in step.get("outputs", ())]
    assert outputs
    assert all(path.startswith((f"corpus/{size}/", f"training/{size}/")) for path in outputs)
    assert all(step["name"].endswith(size) for step in chain)


def test_variables_reach_their_commands(project):
    assert scripts(project, "paper")[-2][3:] == ["experiment", "--quick", "--gpu-id", "-1"]
    named = scripts(project, "paper", gpu=0, experiments="coer saoke", schedule="full")
    assert named[-2][3:] == ["experiment", "--full", "--gpu-id", "0", "coer", "saoke"]
    assert scripts(project, "english", steps=7)[3][-2:] == ["--training.max_steps", "7"]


def test_a_failed_fetch_stops_the_run_with_the_assets_name(project, monkeypatch):
    monkeypatch.delenv("SPACY_QUORE_MIRROR", raising=False)
    (project / "assets").mkdir()
    row = ["set/lost.txt", "0" * 32, "set/lost.txt", (project / "nowhere").as_uri()]
    (project / "assets/manifest.tsv").write_text("file\tmd5\tmirror\turl\n" + "\t".join(row))
    command = [sys.executable, "-m", "weasel", "run", "all", str(project)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert "set/lost.txt" in done.stderr
    assert "convert" not in done.stdout


def test_the_first_step_refuses_a_wrong_size(project, monkeypatch):
    monkeypatch.chdir(project)
    result = CliRunner().invoke(app, scripts(project, "all", size="huge")[0][3:])
    assert result.exit_code == 2
    assert all(word in result.output for word in ("huge", "tiny", "full"))


def test_tiny_needs_no_download_and_still_holds_test_sentences_out(project, monkeypatch):
    monkeypatch.chdir(project)
    (project / "assets/model-labelled").mkdir(parents=True)
    (project / "assets/regression_inputs.txt").write_text("Owls hunt mice.\n")
    texts = ["Bees make wax.", "Owls hunt mice.", "MOTHS EAT WOOL"]
    rows = [
        *({"text": text, "split": "train", "relations": []} for text in texts),
        {"text": "Moths eat wool.", "split": "test", "relations": []},
        {"source": "absent:1", "sha1": "0", "split": "train", "relations": []},
    ]
    srsly.write_jsonl(project / "assets/model-labelled/some.en.jsonl", rows)
    for words in scripts(project, "all", size="tiny")[:2]:
        assert CliRunner().invoke(app, words[3:]).exit_code == 0
    docs = read_docs(project / "corpus/tiny/train.spacy", spacy.blank("en"))
    assert [doc.text for doc in docs] == ["Bees make wax."]
    assert not (project / "assets/downloads").exists()
