import multiprocessing
import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial
from itertools import count, islice
from multiprocessing.connection import Connection

import psutil
import pytest
import spacy
import torch

from spacy_quore import Document, extract
from spacy_quore.formats import extraction
from spacy_quore.formats.processes import map_in_processes

from .test_extract_command import extract as command

SENTENCES = ["Owls hunt voles.", "The mill sold flour to a baker.", "Ada, a chemist, owns a boat."]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(extraction, "BATCH_CHARACTERS", 60)
    monkeypatch.setattr(extraction, "PIECE_LENGTH", 50)


def records(results):
    return [record for result in results for record in result.records()]


def early_ones_are_slow(number):
    time.sleep(0.05 * (number < 2))
    return number


def dies(number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def dies_in_mid_answer(number):
    def send_half(connection, data):
        os.write(connection.fileno(), data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    Connection._send = send_half
    return "An answer that is cut off."


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("base", ["blank:en", "en_core_web_sm"])
def test_transient_results_are_the_same_and_leave_no_words(
    small_batches, monkeypatch, base, processes
):
    if not base.startswith("blank"):
        pytest.importorskip(base)
    monkeypatch.setattr(extraction, "LASTING_WORDS", 0)
    nlp = spacy.load(base)
    nlp.add_pipe("quore_relation")
    nlp(SENTENCES[0])
    documents = [Document(str(n), f"Zorvik{n} sold flour to Quennel{n}.") for n in range(12)]
    strings = set(nlp.vocab.strings)
    found = records(extract(nlp, documents, processes=processes, transient=True))
    assert not any("Zorvik" in string for string in set(nlp.vocab.strings) - strings)
    assert found and found == records(extract(nlp, documents))


def test_answers_come_in_order_and_little_is_read_ahead():
    numbers = count()
    answers = map_in_processes(early_ones_are_slow, numbers, 3)
    assert list(islice(answers, 10)) == list(range(10))
    assert next(numbers) <= 16
    answers.close()
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("function", [dies, dies_in_mid_answer])
def test_a_dead_worker_is_an_error(function):
    with pytest.raises(ChildProcessError, match="died"):
        list(map_in_processes(function, range(20), 2))
    assert not multiprocessing.active_children()


def test_an_error_in_a_worker_is_raised_as_it_was():
    with pytest.raises(ValueError, match="invalid literal"):
        list(map_in_processes(int, ["1", "one"], 2))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_results_are_those_of_one_process(both, small_batches, monkeypatch, method):
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context(method).Process)
    documents = [
        *(Document(str(number), text) for number, text in enumerate(SENTENCES)),
        Document("long", "\n\n".join(SENTENCES * 3)),
        Document("tokenized", both.make_doc(SENTENCES[1])),
    ]
    alone = records(extract(both, documents))
    assert len(alone) >= 13 and max(row["sentence"]["start_token"] for row in alone) > 50
    assert records(extract(both, documents, processes=2)) == alone


def test_a_worker_uses_one_thread(nlp):
    def threads(result):
        return torch.get_num_threads()

    batch = [("a", SENTENCES[0], 0)]
    assert list(map_in_processes(extraction.Annotator(nlp, threads), [batch], 2)) == [([1], [])]


def test_a_warning_from_workers_is_raised_once(nlp, small_batches):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(extract(nlp, [Document("zh", "猫头鹰在夜里捕捉田鼠。")] * 20, processes=2))
    assert sum("skips Chinese" in str(warning.message) for warning in caught) == 1


def test_too_few_processes_are_refused(nlp):
    with pytest.raises(ValueError, match="1 or more"):
        extract(nlp, [], processes=0)
    assert command("--processes", 0, input="Owls hunt.").exit_code == 2


@pytest.mark.parametrize("output_format", ["jsonl", "csv"])
def test_the_command_writes_the_same_bytes(small_batches, output_format):
    text = "\n\n".join(SENTENCES * 2)
    one, two = (command("-f", output_format, "--processes", n, input=text) for n in (1, 2))
    assert "voles" in one.stdout and (two.exit_code, two.stdout) == (0, one.stdout)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_command_leaves_the_earlier_output_and_no_worker(tmp_path, ending):
    output = tmp_path / "out.jsonl"
    output.write_text("earlier")
    arguments = [sys.executable, "-m", "spacy_quore", "extract", "--processes", "2", "-o", output]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job, which this may be, ignores Ctrl-C and passes that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(arguments, start_new_session=True, preexec_fn=heed, **pipes) as run:
        run.stdin.write(b"Owls hunt voles.\n\n" * 10_000)  # More than a pipe holds.
        workers = run.children()
        (os.killpg if ending == signal.SIGINT else os.kill)(run.pid, ending)
        errors = run.communicate(timeout=60)[1]  # The workers hold standard error while they live.
    assert len(workers) >= 2 and b"Traceback" not in errors
    assert run.returncode == (130 if ending == signal.SIGINT else -ending)
    assert output.read_text() == "earlier"
