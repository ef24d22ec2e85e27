"""Exports from Python. Each takes a Doc, or any number of Docs, (Doc, id) pairs or Results."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from .. import storage
from . import writers
from .graph import COLUMNS, Graph
from .results import DOCUMENT, Result

if TYPE_CHECKING:
    import networkx
    import pandas

Docs = Doc | Result | Iterable[Doc | tuple[Doc, Any] | Result]

_DTYPES: dict[Any, str] = {bool: "bool", float: "float64", int: "int64", int | None: "Int64"}


def to_frame(docs: Docs, *, extension: str = storage.DEFAULT_EXTENSION) -> "pandas.DataFrame":
    """A row for each triple."""
    import pandas

    rows = map(vars, Graph().read(as_results(docs, extension)))
    dtypes = {name: _DTYPES[kind] for name, kind in COLUMNS.items() if kind in _DTYPES}
    return pandas.DataFrame(list(rows), columns=list(COLUMNS)).astype(dtypes)


def to_networkx(
    docs: Docs, *, extension: str = storage.DEFAULT_EXTENSION
) -> "networkx.MultiDiGraph":
    """A node for each thing that is named, and an edge for each triple."""
    from .writers.networks import build_network

    return build_network(as_results(docs, extension))


def export(
    docs: Docs,
    path: str | PathLike[str],
    format: str | None = None,
    *,
    extension: str = storage.DEFAULT_EXTENSION,
) -> None:
    """Write a file, or for "neo4j" a folder. By default the path's suffix names the format."""
    name = format or writers.format_for(Path(path))
    if name not in list(writers.Format):
        problem = f"{format!r} is not a format" if format else f"{path}'s suffix names no format"
        raise ValueError(f"{problem}. Choose from: {', '.join(writers.Format)}.")
    writers.write(as_results(docs, extension), writers.Format(name), Path(path))


def as_results(docs: Docs, extension: str = storage.DEFAULT_EXTENSION) -> Iterator[Result]:
    """A Doc without an id goes by `user_data["document"]`, or else by its place, from 0."""
    for number, item in enumerate([docs] if isinstance(docs, Doc | Result) else docs):
        match item:
            case Result():
                yield item
            case Doc():
                yield _result(item, item.user_data.get(DOCUMENT, number), extension)
            case (Doc() as doc, document):
                yield _result(doc, document, extension)
            case _:
                raise TypeError(
                    f"Expected Docs, (Doc, id) pairs or Results, got {type(item).__name__}. "
                    "Run the pipeline on the text first."
                )


def _result(doc: Doc, document: Any, extension: str) -> Result:
    relations = storage.read_gold(doc, extension)
    if relations is None and len(doc):
        raise ValueError(
            f"Document {document} has no `{extension}`. Run it through a pipeline with "
            "quore_relation or implicit_tuple, and pass extension=... if that uses another name."
        )
    return Result(str(document), doc, list(relations or ()))
