"""Finished batches, each under a hash of all that its results depend on."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..nn.precision import wants_float32
from ..pipes.base import RelationPipe
from .extraction import Batch

_PACKAGE = Path(__file__).parent.parent


class Checkpoint:
    def __init__(self, database: sqlite3.Connection, nlp: Language) -> None:
        self._database = database
        self._pipeline = _fingerprint(nlp)

    def key(self, batch: Batch) -> str:
        return hashlib.sha256(self._pipeline + ascii(batch).encode()).hexdigest()

    def __contains__(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM batches WHERE key = ?", [key]).fetchone())

    def save(self, key: str, packed: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO batches VALUES (?, ?)", [key, packed])

    def load(self, key: str) -> Any:
        query = "SELECT answer FROM batches WHERE key = ?"
        return json.loads(zlib.decompress(self._database.execute(query, [key]).fetchone()[0]))

    def keep_only(self, keys: Iterable[str]) -> None:
        self._database.create_function("wanted", 1, set(keys).__contains__)
        self._database.execute("DELETE FROM batches WHERE NOT wanted(key)")


def pack(answer: Any) -> bytes:
    """JSON data, as `Checkpoint.save` takes it."""
    return zlib.compress(json.dumps(answer).encode())


@contextmanager
def open_checkpoint(path: Path | None, nlp: Language) -> Iterator[Checkpoint]:
    """For one run at a time. With no path, it lasts only as long as the block."""
    try:
        with closing(sqlite3.connect(path or "", timeout=0, isolation_level=None)) as database:
            database.executescript(
                """
                PRAGMA locking_mode = EXCLUSIVE;
                BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS batches (key TEXT PRIMARY KEY, answer BLOB NOT NULL);
                COMMIT;
                """
            )
            yield Checkpoint(database, nlp)
    except (sqlite3.Error, zlib.error) as error:
        raise ValueError(
            f"The checkpoint {path or 'in the temporary folder'} cannot be used: {error}. "
            "If another run has it, wait for that. If it is damaged, delete it."
        ) from error


def _fingerprint(nlp: Language) -> bytes:
    """Weights, settings and code, but not the vocabulary's strings, which grow with use."""
    # An option such as `threshold` can be set on a pipe without its config knowing.
    options = [
        {name: value for name, value in vars(pipe).items() if isinstance(value, str | int | float)}
        for _, pipe in nlp.pipeline
        if isinstance(pipe, RelationPipe)
    ]
    parts = [
        nlp.to_bytes(exclude=["vocab"]),
        nlp.vocab.vectors.to_bytes(exclude=["strings"]),
        nlp.vocab.lookups.to_bytes(),
        json.dumps(
            [nlp.pipe_names, options, wants_float32(), version("spacy")], sort_keys=True
        ).encode(),
        _code(),
    ]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


@cache
def _code() -> bytes:
    """Read once, since later edits do not change what this process runs."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(_PACKAGE.rglob("*.py"))))).digest()
