import subprocess
import sys

from spacy_quore import Relation, storage


def find(doc, text):
    start = doc.text.index(text)
    return doc.char_span(start, start + len(text))


def make_relation(doc, reading, *, source=None, **options):
    """From "subject | span ~ span | object ...", or "subject | *phrase | object"."""
    fields = [field.strip() for field in reading.split("|")]
    if fields[1].startswith("*"):
        options["phrase"] = fields[1][1:]
    else:
        options["slots"] = [[find(doc, s) for s in slot.split(" ~ ") if s] for slot in fields[1::2]]
    arguments = [find(doc, text) for text in fields[::2]]
    return Relation(
        arguments=arguments, sentence=doc[:], source=source and find(doc, source), **options
    )


def triples(doc):
    return [relation.triples[0] for relation in storage.read(doc)]


def dicts(doc, *, scores=True):
    rows = [relation.to_dict() for relation in storage.read(doc)]
    return rows if scores else [row | {"score": None} for row in rows]


def python(*arguments, **options):
    """Run a new interpreter, and return what it printed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
