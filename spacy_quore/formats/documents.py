"""Plain text from files, folders and standard input."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path

STANDARD_INPUT = Path("-")


def find_documents(inputs: Iterable[Path]) -> list[Path]:
    """The files, once each, with each folder replaced by the .txt files under it."""
    paths = []
    for path in inputs:
        if path.is_dir():
            found = [p for p in path.rglob("*") if p.suffix.lower() == ".txt" and p.is_file()]
            if not found:
                raise ValueError(f"The folder {path} holds no .txt file.")
            paths += sorted(found)
        elif path == STANDARD_INPUT or path.exists():
            paths.append(path)
        else:
            raise ValueError(
                f"{path} does not exist. Give files, folders, or - for standard input."
            )
    return list(dict.fromkeys(paths))


def read_text(path: Path, *, max_length: int) -> str:
    """Without a byte order mark, and with plain newlines."""
    source = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
    try:
        with io.TextIOWrapper(source, encoding="utf-8-sig") as file:
            text = file.read(max_length + 1)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.")
    if len(text) > max_length:
        raise ValueError(f"{path} has more than {max_length:,} characters. Split it.")
    return text
