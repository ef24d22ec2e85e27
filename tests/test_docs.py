"""The documentation's Python examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", ["docs/usage.md", "docs/graphs.md", "docs/adapters.md", "docs/own-data.md"]
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    assert "doc" in names


def test_the_readme_shows_real_output(capsys):
    exec(blocks("README.md", "python")[0], {})
    printed, shown = capsys.readouterr().out, blocks("README.md", "text")[0]
    # Scores differ a little between processors.
    assert re.sub(r"\d\.\d\d", "", printed) == re.sub(r"\d\.\d\d", "", shown)
