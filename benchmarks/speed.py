"""Time the bundled pipes through each interface, on prose that they were not trained on.

Run `spacy project run fetch` first. Prints JSON.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import permutations
from pathlib import Path
from statistics import median

import spacy

from spacy_quore.corpora.treebank import unescape
from spacy_quore.windows import windows

SQUAD = Path("assets/downloads/squad/dev-v1.1.json")
CARB = Path("assets/downloads/carb/test.txt")
REPEATS = 3


def pipeline(*factories, **config):
    nlp = spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory, config=config)
    nlp(with_spans(nlp, "A first call loads the weights."))
    return nlp


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def read_all(nlp, texts):
    return [len(doc._.relations) for doc in nlp.pipe(texts)]


def with_spans(nlp, text):
    """Four evenly spaced words stand in for a sentence's entities."""
    doc = nlp.make_doc(text)
    doc.spans["given"] = [doc[i : i + 1] for i in sorted({len(doc) * k // 4 for k in range(4)})]
    return doc


def main():
    warnings.simplefilter("ignore")
    results = {"load_s": seconds(lambda: pipeline("quore_relation", "implicit_tuple"))}
    explicit, both = pipeline("quore_relation"), pipeline("quore_relation", "implicit_tuple")
    articles = json.loads(SQUAD.read_text(encoding="utf-8"))["data"]
    paragraphs = [part["context"] for article in articles for part in article["paragraphs"]][::4]
    parts = [window for doc in explicit.tokenizer.pipe(paragraphs) for window in windows(doc)]
    sentences = [window.sentence.text for window in parts[:2000]]
    results["words_per_sentence"] = sum(map(len, parts[:2000])) / len(sentences)

    # In turns, so that a busy moment on the machine slows both alike.
    rounds = [
        [seconds(lambda nlp=nlp: read_all(nlp, sentences)) for nlp in (explicit, both)]
        for _ in range(REPEATS)
    ]
    alone, together = map(median, zip(*rounds, strict=True))
    results["pipe_sentences_per_s"] = len(sentences) / alone
    results["pipe_both_sentences_per_s"] = len(sentences) / together
    results["both_time_ratio"] = together / alone
    carb = [unescape(line) for line in CARB.read_text(encoding="utf-8").splitlines()]
    elapsed = median(seconds(lambda: read_all(explicit, carb)) for _ in range(REPEATS))
    results["pipe_carb_sentences_per_s"] = len(carb) / elapsed
    for size in (200, 2000):
        text = "\n\n".join(sentences[:size])
        results[f"one_doc_of_{size}_s"] = seconds(lambda text=text: read_all(explicit, [text]))
    calls = [seconds(lambda text=text: explicit(text)._.relations) for text in sentences[:300]]
    results["one_call_median_ms"] = 1000 * median(calls)

    docs = [with_spans(explicit, text) for text in sentences[:300]]
    query = explicit.get_pipe("quore_relation").query
    asked = [(doc, list(permutations(doc.spans["given"], 2))) for doc in docs]
    elapsed = seconds(lambda: [query(doc, pairs) for doc, pairs in asked])
    results["queries_per_s"] = sum(len(pairs) for _, pairs in asked) / elapsed
    given = pipeline("quore_relation", arguments="given")
    results["given_spans_sentences_per_s"] = len(docs) / seconds(lambda: read_all(given, docs))
    results["peak_memory_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        command = [sys.executable, "-m", "spacy_quore", "extract", path]
        for size in (1, 2000):
            path.write_text("\n\n".join(sentences[:size]), encoding="utf-8")
            results[f"command_{size}_s"] = seconds(
                lambda: subprocess.run(command, check=True, capture_output=True)
            )
    print(json.dumps({name: round(value, 2) for name, value in results.items()}, indent=2))


if __name__ == "__main__":
    main()
