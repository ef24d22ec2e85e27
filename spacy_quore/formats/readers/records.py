"""What tables and JSON lines share: named fields, and a document for each record."""

from collections.abc import Iterator, Sequence

from ..pieces import Document, pieces
from .source import Source

MAX_RECORD_MEGABYTES = 20


def text_field(source: Source) -> str:
    return source.text_field or "text"


def same_name(name: str, wanted: str) -> bool:
    return name.strip().casefold() == wanted.strip().casefold()


def find_field(names: Sequence[str], wanted: str) -> int | None:
    """The field's index. Letter case counts only between names that differ in nothing else."""
    found = [index for index, name in enumerate(names) if same_name(name, wanted)]
    found = [index for index in found if names[index].strip() == wanted] or found
    if len(found) > 1:
        raise ValueError(
            f"has {len(found)} fields called {wanted!r}: {listed([names[i] for i in found])}. "
            "Rename one, or spell it exactly."
        )
    return found[0] if found else None


def missing_field(wanted: str, names: Sequence[str], option: str) -> ValueError:
    return ValueError(f"has no field {wanted!r}, only {listed(names)}. Choose one with {option}.")


def listed(names: Sequence[str]) -> str:
    shown = [repr(name.strip()[:40]) for name in names if name.strip()]
    return ", ".join(shown[:12] + ["…"] * (len(shown) > 12)) or "nothing"


def check_record(source: Source, length: int) -> None:
    source.check_size(length, MAX_RECORD_MEGABYTES, "has a record of")


def record_pieces(source: Source, number: int, id: str, text: str) -> Iterator[Document]:
    """`number` counts records, not lines, so that titles and empty rows change no id."""
    if text.strip():
        yield from pieces(id.strip() or f"{source.name}:{number}", [text])
