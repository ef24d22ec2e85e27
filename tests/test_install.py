"""The package as users get it: installed outside the checkout, and offline."""

from pathlib import Path

import pytest

from .util import python

ROOT = Path(__file__).parent.parent
SCRIPT = """
import os, sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("quore_relation")
nlp.add_pipe("implicit_tuple")
assert sys.modules["spacy_quore"].__file__.startswith(os.getcwd())
print([relation.label for relation in nlp("Ada Lund, a chemist, owns a boat.")._.relations])
"""


def check_install(requirement, site):
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    python("-m", "pip", "install", *options, requirement)
    assert python("-c", SCRIPT, cwd=site) == "['is', 'owns']\n"


def test_a_built_wheel(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 90_000_000
    check_install(wheel, tmp_path / "site")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_git_url(tmp_path):
    check_install(f"git+{ROOT.as_uri()}", tmp_path)
