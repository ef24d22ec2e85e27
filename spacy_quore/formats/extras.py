"""What to install when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, package: str) -> Iterator[None]:
    """Around the imports of a module that is itself imported only when it is used."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'{package} is not installed. Run pip install "{package}", or pip install ".[{extra}]" '
            "in a clone of spacy-quore.",
            name=error.name,
        ) from error
