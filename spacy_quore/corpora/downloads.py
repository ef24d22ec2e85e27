"""Third-party files, fetched from pinned URLs or a local mirror, and checked."""

import csv
import gzip
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen


class Asset(NamedTuple):
    file: str  # Where it goes, uncompressed.
    md5: str  # Of the bytes at `url`.
    mirror: str  # The file that holds it in a mirror.
    url: str  # Empty for an optional asset, which only a mirror can have.

    def is_offered(self, mirror: Path | None) -> bool:
        return bool(self.url) or (mirror is not None and (mirror / self.mirror).exists())


def read_manifest(path: Path) -> list[Asset]:
    with path.open(encoding="utf-8", newline="") as lines:
        return [Asset(**row) for row in csv.DictReader(lines, delimiter="\t", restval="")]


def fetch(asset: Asset, folder: Path, *, mirror: Path | None = None) -> None:
    """Put the asset in `folder`, unless a file that passed the check is there unchanged."""
    target = folder / asset.file
    receipt = folder / ".checked" / asset.md5
    if target.exists() and receipt.exists() and receipt.read_text() == _md5(target.read_bytes()):
        return
    origin = asset.url if mirror is None else mirror / asset.mirror
    try:
        data = _download(asset.url) if mirror is None else _from_mirror(asset, mirror)
    except (OSError, EOFError, KeyError, tarfile.TarError) as error:
        raise ValueError(f"Could not fetch {asset.file} from {origin}: {error}") from error
    if _md5(data) != asset.md5:
        raise ValueError(f"{asset.file} from {origin} has the MD5 {_md5(data)}, not {asset.md5}.")
    if asset.url.endswith(".gz"):
        data = gzip.decompress(data)
    elif asset.url.endswith(".zip"):
        data = zipfile.ZipFile(io.BytesIO(data)).read(target.name)
    for path, content in ((target, data), (receipt, _md5(data).encode())):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _download(url: str) -> bytes:
    with urlopen(url, timeout=60) as response:
        return response.read()


def _from_mirror(asset: Asset, mirror: Path) -> bytes:
    """The upstream bytes. A mirror compresses plain files, and packs many small ones together."""
    path = mirror / asset.mirror
    if asset.mirror == asset.file:
        return path.read_bytes()
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            member = archive.extractfile(asset.file.partition("/")[2])
            return member.read() if member else b""
    data = path.read_bytes()
    return data if asset.url.endswith(path.suffix) else gzip.decompress(data)


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()
