"""Documents from files, folders and standard input."""

import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO

from tqdm import tqdm

from .pieces import Document
from .readers import FOLDER_SUFFIXES, InputFormat, format_of, reader
from .readers.earlier_output import is_earlier_output
from .readers.source import Source, UnreadableError

STANDARD_INPUT = Path("-")

# Word's lock files and macOS's resource forks borrow the suffix of the document beside them.
_COMPANIONS = ("~$", "._")


def read_documents(
    paths: str | Path | Iterable[str | Path],
    *,
    format: InputFormat | str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    max_size: float | None = None,
    on_error: Callable[[UnreadableError], object] | None = None,
    progress: bool = False,
) -> Iterator[Document]:
    """The documents in files, folders and standard input ("-"), long ones in pieces.

    format: Read every file as this, whatever its suffix.
    encoding: For text that has no byte order mark. The default is UTF-8.
    text_field, id_field: Columns of a table or keys of JSON lines, in any letter case.
    max_size: In megabytes, in place of each format's own limits.
    on_error: Takes each file or row that cannot be read, and reading goes on. By default the
        first is raised.
    progress: Show a bar on standard error if that is a terminal.
    """
    files = find_documents(paths)
    chosen = None if format is None else InputFormat(format)
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise ValueError(f"{encoding!r} is not a known text encoding. Try cp1252.") from error
    source = partial(
        Source, encoding=encoding, text_field=text_field, id_field=id_field, max_size=max_size
    )
    return _readable(_read_all(files, chosen, source, progress), on_error)


def find_documents(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    """The files, once each, with each folder replaced by the documents under it."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if path == STANDARD_INPUT:
            files.append(path)
        elif path.is_dir():
            files += _documents_under(path)
        elif os.path.lexists(path):
            files.append(path)
        else:
            raise ValueError(
                f"{path} does not exist. Give files, folders, or - for standard input."
            )
    return list(dict.fromkeys(files))


def _documents_under(folder: Path) -> list[Path]:
    found: list[Path] = []
    others: Counter[str] = Counter()
    # A folder that cannot be listed stays among the files, to be reported as unreadable.
    for parent, below, names in os.walk(folder, onerror=lambda e: found.append(Path(e.filename))):
        # These hold deleted notes, old copies and other programs' files.
        below[:] = [name for name in below if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(_COMPANIONS)):
            if path.suffix.lower() not in FOLDER_SUFFIXES:
                others[path.suffix.lower() or "no suffix"] += 1
            elif _is_document(path):
                found.append(path)
    if not found:
        raise ValueError(f"The folder {folder} holds no file of {', '.join(FOLDER_SUFFIXES)}.")
    if others:
        kinds = ", ".join(f"{suffix} ({count})" for suffix, count in others.most_common(8))
        more = ", …" if len(others) > 8 else ""
        warnings.warn(f"{folder}: skipped files of other types: {kinds}{more}", stacklevel=3)
    return sorted(found)


def _is_document(path: Path) -> bool:
    """A broken link counts, so that it is reported. A named pipe would wait for ever."""
    return not is_earlier_output(path) if os.path.isfile(path) else not os.path.exists(path)


def _read_all(
    files: list[Path], format: InputFormat | None, source: Callable[..., Source], progress: bool
) -> Iterator[Document | UnreadableError]:
    sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in files]
    hidden = None if progress else True  # For None, tqdm hides the bar except on a terminal.
    with tqdm(total=sum(sizes), unit="B", unit_scale=True, leave=False, disable=hidden) as bar:
        done = 0
        for path, size in zip(files, sizes, strict=True):
            try:
                with _open(path) as file:
                    opened = source(str(path), file)
                    for item in reader(format or format_of(path))(opened):
                        yield item
                        bar.update(done + opened.position - bar.n)
            except OSError as error:
                yield UnreadableError(str(path), f"cannot be read: {error.strerror or error}.")
            except ModuleNotFoundError as error:
                yield UnreadableError(str(path), f"cannot be read: {error}")
            except ValueError as error:
                yield UnreadableError(str(path), str(error))
            done += size


def _open(path: Path) -> IO[bytes] | nullcontext:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def _readable(
    items: Iterable[Document | UnreadableError],
    on_error: Callable[[UnreadableError], object] | None,
) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Document):
            yield item
        elif on_error:
            on_error(item)
        else:
            raise item
