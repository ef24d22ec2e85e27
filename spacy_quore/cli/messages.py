"""One-line messages on standard error."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from tqdm import tqdm

from ..formats.rows import printable


def say(level: str, message: object) -> None:
    """Above the progress bar, and with no control character of a file's name or text."""
    tqdm.write(f"{level}: {printable(str(message))}", file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Each warning once, without the line of code that raised it."""
    once = cache(say)
    with warnings.catch_warnings():
        warnings.filterwarnings("always", category=UserWarning, append=True)
        warnings.showwarning = lambda message, *_, **__: once("Warning", str(message))
        yield
