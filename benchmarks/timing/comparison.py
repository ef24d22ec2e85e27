"""All systems on the same cores and text, each at its best number of processes."""

import multiprocessing
import os
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from statistics import median
from threading import Barrier
from unittest.mock import patch

import transformers

from spacy_quore.cli.pipelines import use_gpu

from .setting import CORPORA, Row, Setting, read_corpus, threads
from .systems import OURS, SYSTEMS, Sentence, pipeline, warm_up, with_arguments

_GPU_SAMPLES = 20  # Times those of two cores.

Samples = dict[str, list[Sentence]]  # By corpus.


def compare(setting: Setting) -> Iterator[Row]:
    """Sentences a second, start-up aside"""
    turns = [
        (name, lang, _samples(setting, name, lang, turn))
        for turn in range(setting.rounds)
        for lang in setting.languages
        for name in _runnable(setting, lang)
    ]
    rates: dict[tuple[str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    sizes = {}
    for processes in _process_counts(setting):
        context = multiprocessing.get_context("spawn")
        start = (context.Barrier(processes), setting.gpu_id)
        with (
            patch.dict(os.environ, threads(setting.cores // processes)),
            ProcessPoolExecutor(processes, context, _start_worker, start) as pool,
        ):
            # In turns, so that a busy moment on the machine slows no system alone.
            for name, lang, samples in turns:
                shares = [_share(samples, index, processes) for index in range(processes)]
                times = list(pool.map(_time, [name] * processes, [lang] * processes, shares))
                for corpus, sentences in samples.items():
                    sizes[corpus, name] = len(sentences)
                    slowest = max(worker[corpus] for worker in times)
                    rates[corpus, name][processes].append(len(sentences) / slowest)
    medians = {key: {n: median(many) for n, many in by.items()} for key, by in rates.items()}
    best = {key: max(by_count.values()) for key, by_count in medians.items()}
    for corpus, name in sorted(rates, key=lambda key: list(CORPORA).index(key[0])):
        by_count = medians[corpus, name]
        count = max(by_count, key=by_count.__getitem__)
        yield {
            "text": corpus,
            "system": name,
            "sentences": sizes[corpus, name],
            **{f"in {processes}": rate for processes, rate in by_count.items()},
            "best": by_count[count],
            "slowest round": min(rates[corpus, name][count]),
            "fastest round": max(rates[corpus, name][count]),
            "ours / it": best[corpus, OURS] / by_count[count],
        }


def _runnable(setting: Setting, lang: str) -> Iterator[str]:
    for name, system in SYSTEMS.items():
        if system.rules and (lang != "en" or setting.on_gpu):
            continue
        if missing := [module for module in system.needs if not find_spec(module)]:
            sys.exit(
                f'{name} needs {", ".join(missing)}. Run pip install ".[benchmark]" and '
                "python -m spacy download en_core_web_sm, or leave out this part with --only."
            )
        yield name


def _process_counts(setting: Setting) -> list[int]:
    """Those that share the cores evenly."""
    most = 1 if setting.on_gpu else setting.cores
    return [count for count in range(1, most + 1) if most % count == 0]


def _samples(setting: Setting, name: str, lang: str, turn: int) -> Samples:
    system = SYSTEMS[name]
    scale = _GPU_SAMPLES if setting.on_gpu else max(setting.cores // 2, 1)
    # A Chinese sentence has about twice the pieces, and there is no peer to match its sample to.
    size = max(setting.size(system.sentences) * scale // (2 if lang == "zh" else 1), setting.cores)
    texts = {c: system.sample(read_corpus(c), size, turn) for c in CORPORA if CORPORA[c] == lang}
    if system.given_arguments:
        nlp = pipeline(lang)
        return {corpus: with_arguments(nlp, many) for corpus, many in texts.items()}
    return {corpus: list(map(Sentence, many)) for corpus, many in texts.items()}


def _share(samples: Samples, index: int, processes: int) -> Samples:
    """Dealt by cost, forwards and then backwards, so that the workers finish together."""

    def dealt(sentences: Sequence[Sentence]) -> list[Sentence]:
        ranked = sorted(sentences, key=lambda s: len(s.text) * max(len(s.arguments), 1) ** 2)
        places = (index, 2 * processes - 1 - index)
        mine = {id(s) for rank, s in enumerate(ranked) if rank % (2 * processes) in places}
        return [sentence for sentence in sentences if id(sentence) in mine]

    return {corpus: dealt(sentences) for corpus, sentences in samples.items()}


_together: Barrier


def _start_worker(barrier: Barrier, gpu_id: int) -> None:
    global _together
    _together = barrier
    quieten()
    use_gpu(gpu_id)


def quieten() -> None:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def _time(name: str, lang: str, samples: Samples) -> dict[str, float]:
    """A system is built anew for each round, so that no cache of its own has seen the text."""
    times = {}
    try:
        read = SYSTEMS[name].build(lang)
        read([warm_up(lang)])
        for corpus, sentences in samples.items():
            _together.wait()
            start = time.perf_counter()
            read(sentences)
            times[corpus] = time.perf_counter() - start
        _together.wait()  # Loading the next system would slow a worker that is still at this one.
    except BaseException:
        _together.abort()
        raise
    return times
