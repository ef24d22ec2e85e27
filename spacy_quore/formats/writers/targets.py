"""Where output goes. An earlier result survives a run that fails half way."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def open_target(path: Path | None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block succeeds; standard output for None."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with _draft(path) as draft, draft.open("wb") as file:
            yield file


@contextmanager
def open_targets(folder: Path, names: Sequence[str]) -> Iterator[list[BinaryIO]]:
    """Files that belong together: all are complete before the first takes its place."""
    new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        with ExitStack() as stack:
            drafts = [stack.enter_context(_draft(folder / name)) for name in names]
            yield [stack.enter_context(draft.open("wb")) for draft in drafts]
    finally:
        if new and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        yield path
        return
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".spacy-quore-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
