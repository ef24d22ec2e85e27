"""A file in the wrong format gets an error that names it."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def expecting(form: str, path: Path) -> Iterator[None]:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. `spacy-quore fetch` downloads the corpora.")
    try:
        yield
    except (
        AttributeError,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
        tarfile.TarError,
    ) as error:
        raise ValueError(f"{path} is not {form} ({type(error).__name__}: {error}).") from error
