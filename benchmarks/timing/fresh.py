"""What only a new process shows: start-up, peak memory, and the command line."""

import json
import os
import random
import string
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import srsly

from spacy_quore.formats.writers import Format

from .setting import PROSE, Row, Setting, read_corpus, threads
from .systems import WARM_UP

# A process starts with its parent's peak memory as its own, so a small one stands between.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
printed = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([time.perf_counter() - start, megabytes, printed]))
"""
_START = """
import sys, time
start = time.perf_counter()
import spacy
nlp = spacy.blank(sys.argv[1])
blank = time.perf_counter()
nlp.add_pipe("quore_relation")
nlp.add_pipe("implicit_tuple")
nlp(sys.argv[2])._.relations
print(blank - start, time.perf_counter() - blank)
"""
_PIPE = """
import sys, spacy, srsly
nlp = spacy.blank(sys.argv[1])
nlp.add_pipe("quore_relation")
nlp.add_pipe("implicit_tuple")
for doc in nlp.pipe(row["text"] for row in srsly.read_jsonl(sys.argv[2])):
    doc._.relations
"""


def startup(setting: Setting) -> Iterator[Row]:
    """Seconds to the first relations, with both pipes"""
    for lang in setting.languages:
        runs = [_run(setting, "-c", _START, lang, WARM_UP[lang]) for _ in range(setting.rounds)]
        figures = [(*map(float, printed.split()), time, peak) for time, peak, printed in runs]
        names = ("imports and spacy.blank", "load and first call", "whole process", "peak MB")
        medians = map(median, zip(*figures, strict=True))
        yield {"language": lang, **dict(zip(names, medians, strict=True))}


def command(setting: Setting) -> Iterator[Row]:
    """spacy-quore extract on JSON lines, start-up included"""
    formats = [name for name in Format if name != Format.parquet or find_spec("pyarrow")]
    for lang in setting.languages:
        with _corpus(lang, setting.prose(lang, 500)) as path:
            for name in formats if lang == "en" else [Format.jsonl]:
                yield _extract(setting, lang, path, name)


def memory(setting: Setting) -> Iterator[Row]:
    """nlp.pipe with both pipes in a new process"""
    for lang in setting.languages:
        texts = setting.prose(lang, 2000)
        with _corpus(lang, texts) as path:
            peak = _run(setting, "-c", _PIPE, lang, path)[1]
        yield {"language": lang, "sentences": len(texts), "peak MB": peak}


def flat_memory(setting: Setting) -> Iterator[Row]:
    """spacy-quore extract on 20,000 and on 200,000 short sentences, each with two new names"""
    rng = random.Random(0)
    names = iter(lambda: "".join(rng.choices(string.ascii_lowercase, k=6)).title(), None)
    for size in map(setting.size, (20_000, 200_000)):
        with _corpus("en", [f"{next(names)} met {next(names)}." for _ in range(size)]) as path:
            yield _extract(setting, "en", path, Format.jsonl)


def workers(setting: Setting) -> Iterator[Row]:
    """spacy-quore extract with threads, with processes and on a local Ray cluster"""
    ways = [[], ["--processes", str(setting.cores)], *([["--ray"]] if find_spec("ray") else [])]
    with _corpus("en", _repeated(setting.size(20_000))) as path:
        for options in ways:
            row = _extract(setting, "en", path, Format.jsonl, *options)
            del row["peak MB"]  # It is of one process alone.
            yield {"options": " ".join(options), **row}


def _extract(setting: Setting, lang: str, path: Path, format: str, *options: str) -> Row:
    output = ["--output", path.with_name(f"relations.{format}"), "--format", format]
    arguments = ["extract", path, "--lang", lang, *output, *options]
    time, peak, _ = _run(setting, "-m", "spacy_quore", *arguments)
    sentences = path.read_bytes().count(b"\n")
    return {
        "language": lang,
        "format": str(format),
        "sentences": sentences,
        "seconds": time,
        "sentences/s": sentences / time,
        "peak MB": peak,
    }


def _repeated(size: int) -> list[str]:
    return list(islice(cycle(read_corpus(PROSE["en"])), size))


@contextmanager
def _corpus(lang: str, texts: list[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(path := Path(folder, f"{lang}.jsonl"), ({"text": t} for t in texts))
        yield path


def _run(setting: Setting, *arguments: object) -> tuple[float, float, str]:
    """A new interpreter's seconds, its peak megabytes, and what it printed."""
    words = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    environment = os.environ | threads(setting.cores)
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)
