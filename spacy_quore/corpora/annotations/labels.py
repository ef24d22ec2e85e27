"""What every format is read into."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ..labelled import Row

_BETWEEN_WORDS = re.compile(r"[\s_:-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@dataclass
class Labelled:
    """A text, with relations in the model-labelled form."""

    text: str
    partial: bool = False
    relations: list[tuple[str, Row]] = field(default_factory=list)  # With a name for messages.
    lost: list[str] = field(default_factory=list)  # Each relation left out, with the cause.
    passed_over: list[str] = field(default_factory=list)  # Other annotations of the text.

    def link(self, name: str, head: list[int], label: Any, child: list[int]) -> None:
        if not isinstance(label, str) or not (phrase := written(label)):
            raise ValueError("has no label")
        self.relations.append((name, {"arguments": [head, child], "implicit": phrase}))

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """A faulty relation is noted, and costs only itself."""
        try:
            yield
        except FAULTS as error:
            self.lost.append(f"{name} {cause(error)}")


# What reading a record of the wrong shape raises.
FAULTS = (ValueError, LookupError, TypeError, AttributeError)


def cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"has no field {error}"
    return str(error) if isinstance(error, ValueError) else f"has a malformed field ({error})"


def written(label: str) -> str:
    """WORKS_FOR, worksFor and works-for are all "works for"."""
    return " ".join(_BETWEEN_WORDS.sub(" ", label).lower().split())
