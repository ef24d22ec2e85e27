"""Open relation extraction for spaCy."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from .relation import Relation
from .storage import register_extension

if TYPE_CHECKING:
    from .formats.documents import read_documents
    from .formats.exports import export, to_frame, to_networkx
    from .formats.extraction import extract
    from .formats.pieces import Document
    from .formats.readers.source import UnreadableError
    from .formats.report.rendering import render
    from .formats.results import Result

__all__ = [
    "Document",
    "Relation",
    "Result",
    "UnreadableError",
    "export",
    "extract",
    "read_documents",
    "register_extension",
    "render",
    "to_frame",
    "to_networkx",
]

# spaCy imports this package at every start, so the rest is loaded on first use.
_LAZY_MODULES = {
    "Document": "formats.pieces",
    "UnreadableError": "formats.readers.source",
    "extract": "formats.extraction",
    "read_documents": "formats.documents",
    "Result": "formats.results",
    "render": "formats.report.rendering",
    "export": "formats.exports",
    "to_frame": "formats.exports",
    "to_networkx": "formats.exports",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_LAZY_MODULES[name]}:{name}")
