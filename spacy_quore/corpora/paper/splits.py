"""Which sources make up each of the paper's English corpora, and how they are split."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import spacy

from ...queries import Context
from ..files import read_rows
from ..held_out import HeldOut, benchmark_sentences
from .lsoie import read_lsoie_conll, read_lsoie_indexed, read_lsoie_strings
from .openie4 import read_span_oie, read_tupleinf
from .propbank import read_propbank
from .qasrl import read_qasrl
from .quore_json import read_quore_json

WIKI_DEV_SENTENCES = 450
SCIENCE_DEV_SENTENCES = 600
OPENIE4_CONTEXTS = {"test": 3_000, "dev": 1_000, "train": 12_000}
OPENIE4_WORDS = 100  # A longer "sentence" is a whole web page, with dozens of tuples.
TUPLEINF_PARTS = range(1, 12)

# The names under assets/full/. The first that is present is used.
FULL_FILES = {
    "lsoie_wiki/train": ("LS_WIKI_TRAIN_QM.json", "lsoie_wiki_train.conll"),
    "lsoie_wiki/dev": ("LS_WIKI_DEV_QM.json", "lsoie_wiki_dev.conll"),
    "lsoie_sci/train": ("LS_SCI_TRAIN_QM.json", "lsoie_science_train.conll"),
    "lsoie_sci/dev": ("LS_SCI_DEV_QM.json", "lsoie_science_dev.conll"),
    "lsoie_sci/test": ("LS_SCI_TEST_QM.json",),
    "openie4/train": ("OIE4_TRAIN_QM.json",),
    "openie4/dev": ("OIE4_DEV_QM.json",),
    "openie4/test": ("OIE4_TEST_QM.json",),
}
SPAN_OIE_FILE = "structured_data.json"

_QASRL = "qasrl-bank/orig-dev.jsonl"
_PROPBANK = ("propbank-ewt-gold_skel.tar.gz", "ud-ewt-documents.tar.gz")

Reader = Callable[[Path, Counter[str]], Iterable[Context]]
Splits = dict[str, list[Context]]  # By "corpus/split".


class PaperCorpora(NamedTuple):
    splits: Splits
    dropped: dict[str, Counter[str]]  # Tuples by reason, for each source file and each split.
    notes: list[str]  # On the conversion, and on the optional assets that were used or missed.


class _Sources:
    def __init__(self, assets: Path) -> None:
        self.downloads, self.full = assets / "downloads", assets / "full"
        self.dropped: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.notes: list[str] = []

    def read(self, reader: Reader, name: str | Path) -> list[Context]:
        """name: A file among the downloads, or the path of one that is elsewhere."""
        path = self.downloads / name if isinstance(name, str) else name
        return list(reader(path, self.dropped[path.name]))


def build_corpora(assets: Path, *, seed: int = 0) -> PaperCorpora:
    """No test sentence of any corpus is in a dev or training set, nor a dev one in training."""
    sources = _Sources(assets)
    splits = _lsoie(sources, seed) | _openie4(sources, seed)
    splits["pretraining/train"] = _pretraining(sources, splits["lsoie_wiki/train"])
    splits |= _full_splits(sources)
    tests = [*benchmark_sentences(sources.downloads), *_texts(splits, "test")]
    _hold_out(tests, "a test sentence", splits, ("dev", "train"), sources)
    _hold_out(_texts(splits, "dev"), "a dev sentence", splits, ("train",), sources)
    return PaperCorpora(splits, dict(sources.dropped), sources.notes)


def _lsoie(sources: _Sources, seed: int) -> Splits:
    wiki = sources.read(read_lsoie_indexed, "lsoie/lsoie_wiki_joint_dev.gold")
    science = sources.read(partial(read_qasrl, domain="science"), _QASRL)
    sources.notes.append(_agreement(wiki, sources.downloads / _QASRL))
    test = "quore-lsoie-wiki/LS_WIKI_TEST_QM"
    return {
        "lsoie_wiki/train": wiki + science,
        "lsoie_wiki/dev": _sample(wiki, WIKI_DEV_SENTENCES, seed),
        "lsoie_wiki/test": sources.read(read_quore_json, f"{test}.json"),
        "lsoie_wiki/test-augmented": sources.read(read_quore_json, f"{test}_aug_slim.json"),
        "lsoie_sci/train": wiki + science,
        "lsoie_sci/dev": _sample(science, SCIENCE_DEV_SENTENCES, seed),
        "lsoie_sci/test": _science_test(sources),
    }


def _agreement(lsoie: list[Context], qasrl: Path) -> str:
    """Both corpora have the wiki sentences, so those show how faithful the conversion is."""
    ours = Counter(map(_query_key, read_qasrl(qasrl, Counter(), domain="wiki")))
    shared = ours & Counter(map(_query_key, lsoie))
    return (
        f"The QA-SRL conversion gives {ours.total()} wiki dev queries, "
        f"and {shared.total()} of LSOIE's {len(lsoie)} are among them."
    )


def _sample(contexts: list[Context], sentences: int, seed: int) -> list[Context]:
    texts = sorted({context.text for context in contexts})
    Random(seed).shuffle(texts)
    chosen = set(texts[:sentences])
    return [context for context in contexts if context.text in chosen]


def _science_test(sources: _Sources) -> list[Context]:
    """One file has the tuples as LSOIE's tags give them, the other only the science sentences."""
    contexts = sources.read(read_lsoie_strings, "lsoie/lsoie_sci_test.txt")
    science = HeldOut(row[0] for row in read_rows(sources.downloads / "lsoie/science_eval.oie"))
    kept = [context for context in contexts if context.text in science]
    sources.dropped["lsoie_sci/test"]["not a science sentence"] = len(contexts) - len(kept)
    return kept


def _openie4(sources: _Sources, seed: int) -> Splits:
    if (path := sources.full / SPAN_OIE_FILE).exists():
        sources.notes.append(f"openie4 is drawn from {path}, in place of TupleInf.")
        pool = sources.read(read_span_oie, path)
    else:
        paths = [sources.downloads / f"tupleinf/8thgr_pt{part}.md" for part in TUPLEINF_PARTS]
        dropped = sources.dropped["tupleinf"]
        pool = [context for path in paths for context in read_tupleinf(path, dropped)]
    Random(seed).shuffle(pool)
    splits, dropped = {}, sources.dropped["openie4"]
    for split, size in OPENIE4_CONTEXTS.items():
        drawn, pool = pool[:size], pool[size:]
        kept = [context for context in drawn if len(context.text.split()) <= OPENIE4_WORDS]
        dropped[f"more than {OPENIE4_WORDS} words"] += count_queries(drawn) - count_queries(kept)
        splits[f"openie4/{split}"] = kept
    dropped["not drawn"] = count_queries(pool)
    return splits


def _pretraining(sources: _Sources, known: list[Context]) -> list[Context]:
    contexts: list[Context] = []
    roles, treebank = (sources.downloads / "propbank-ewt" / name for name in _PROPBANK)
    if roles.exists() and treebank.exists():
        contexts += read_propbank(roles, treebank, sources.dropped[roles.name])
    else:
        sources.notes.append(f"pretraining skips PropBank: it needs {roles} and {treebank}.")
    seen = set(map(_query_key, known))
    for name in ("expanded-dev.jsonl", "dense-dev.jsonl"):
        for context in sources.read(read_qasrl, f"qasrl-bank/{name}"):
            if _query_key(context) in seen:
                sources.dropped[name]["repeats a query"] += 1
            else:
                seen.add(_query_key(context))
                contexts.append(context)
    return contexts


def _query_key(context: Context) -> tuple[str, ...]:
    (query,) = context.queries
    parts = (context.text[start:end] for start, end in query.arguments + query.spans)
    return (context.text, *parts)


def _full_splits(sources: _Sources) -> Splits:
    splits = {}
    for split, names in FULL_FILES.items():
        path = next((sources.full / name for name in names if (sources.full / name).exists()), None)
        if path is None:
            continue
        corpus, _, part = split.partition("/")
        if part == "dev" and f"{corpus}/train" not in splits:
            # Our stand-in for the training set is made of the same sentences.
            raise ValueError(
                f"{path} needs its training set beside it: "
                f"{' or '.join(FULL_FILES[f'{corpus}/train'])}."
            )
        reader = read_lsoie_conll if path.suffix == ".conll" else read_quore_json
        splits[split] = sources.read(reader, path)
        sources.notes.append(f"{split} is {path}, in place of the stand-in.")
    return splits


def _texts(splits: Splits, part: str) -> Iterator[str]:
    for name, contexts in splits.items():
        if name.endswith(f"/{part}"):
            yield from (context.text for context in contexts)


def _hold_out(
    texts: Iterable[str], reason: str, splits: Splits, parts: tuple[str, ...], sources: _Sources
) -> None:
    nlp, held_out = spacy.blank("en"), HeldOut(texts)
    admits = cache(lambda text: held_out.admits(nlp.make_doc(text)))
    for name, contexts in splits.items():
        if name.partition("/")[2] in parts:
            splits[name] = [context for context in contexts if admits(context.text)]
            sources.dropped[name][reason] = count_queries(contexts) - count_queries(splits[name])


def count_queries(contexts: Iterable[Context]) -> int:
    return sum(len(context.queries) for context in contexts)
