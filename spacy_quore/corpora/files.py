"""Reading corpus files, with errors that name the one that is missing or malformed."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def expecting(form: str, path: Path) -> Iterator[None]:
    _require(path)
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


def read_rows(path: Path, *, columns: int = 1) -> Iterator[list[str]]:
    """Yield the stripped, tab-separated fields of each line that is not blank.

    columns: The fewest fields that a line may have. Empty ones at its end are dropped first.
    """
    _require(path)
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, start=1):
            if line.isspace():
                continue
            fields = [field.strip() for field in line.rstrip().split("\t")]
            if len(fields) < columns:
                raise ValueError(
                    f"Line {number} of {path} has {len(fields)} tab-separated fields, not "
                    f"{columns} or more. Check that this is the right reader for the file."
                )
            yield fields


def _require(path: Path) -> None:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. `spacy-quore fetch` downloads the corpora.")
