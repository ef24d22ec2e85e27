"""A function over a stream, in several processes and in order.

Each worker has a pipe of its own. On the shared one of `ProcessPoolExecutor`, a worker that dies
in the middle of an answer leaves the reader waiting for ever.
"""

import multiprocessing
import os
import signal
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def map_in_processes(
    function: Callable[[Item], Answer], items: Iterable[Item], processes: int
) -> Iterator[Answer]:
    """Reads at most two items ahead for each process."""
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def ask(item: Item) -> Answer:
        worker = idle.get()
        try:
            return worker.ask(item)
        finally:
            idle.put(worker)

    # The workers are stopped first, which frees the threads that wait for them.
    with ThreadPoolExecutor(processes) as threads, ExitStack() as workers:
        for _ in range(processes):
            worker = _Worker(function)
            workers.callback(worker.stop)
            idle.put(worker)
        pending: deque[Future[Answer]] = deque()
        for item in items:
            pending.append(threads.submit(ask, item))
            if len(pending) >= 2 * processes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Worker:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(function, theirs), daemon=True)
        with theirs:
            self.process.start()

    def ask(self, item: Any) -> Any:
        try:
            self.connection.send(item)
            answer, error = self.connection.recv()
        except (EOFError, OSError) as cause:
            raise ChildProcessError(
                f"Worker process {self.process.pid} died. If memory ran out, use fewer processes."
            ) from cause
        if error:
            raise error
        return answer

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(function: Callable[[Any], Any], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    Thread(target=_exit_with_parent, daemon=True).start()
    while True:
        item = connection.recv()
        try:
            connection.send((function(item), None))
        except Exception as error:
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            connection.send((None, error))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
