"""The commands that prepare training data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training.corpus import walk_corpus
from wasabi import msg

from ..corpora import downloads
from ..corpora.augment import augment as augment_docs
from ..corpora.benchmarks import read_sentences
from ..corpora.held_out import HeldOut, read_held_out
from ..corpora.labelled import Row, read_assets, to_doc
from ..corpora.unlabelled import read_unlabelled
from .sizes import Size, SizeOption

Assets = Annotated[Path, typer.Option(exists=True, file_okay=False, help="The project's assets.")]


def fetch(
    assets: Assets = Path("assets"),
    mirror: Annotated[
        Path | None,
        typer.Option(
            envvar="SPACY_QUORE_MIRROR",
            exists=True,
            file_okay=False,
            help="A local folder to copy from, in place of the pinned URLs.",
        ),
    ] = None,
    size: SizeOption = Size.full,
) -> None:
    """Fetch the third-party corpora in the manifest, and verify their checksums."""
    if size == Size.tiny:
        msg.good("The size tiny needs no third-party corpus")
        return
    manifest = downloads.read_manifest(assets / "manifest.tsv")
    manifest = [asset for asset in manifest if asset.is_offered(mirror)]
    for asset in manifest:
        downloads.fetch(asset, assets / "downloads", mirror=mirror)
    msg.good(f"{len(manifest)} files are in {assets / 'downloads'}")


def convert_labelled(
    output: Annotated[Path, typer.Argument(file_okay=False, help="Folder for the .spacy files.")],
    assets: Assets = Path("assets"),
    lang: Annotated[str, typer.Option(help="The language: en or zh.")] = "en",
    unlabelled: Annotated[
        bool, typer.Option(help="Also write the corpora's other sentences, for a teacher to label.")
    ] = False,
    size: SizeOption = Size.full,
) -> None:
    """Write the model-labelled sentences as train, dev and test Docs, with no leak into train."""
    if unlabelled and size == Size.tiny:
        raise ValueError("--unlabelled reads third-party corpora, so it needs --size full.")
    rows = _written_rows(assets, lang) if size == Size.tiny else list(read_assets(assets, lang))
    if not rows:
        raise ValueError(f"No file *.{lang}.jsonl in {assets / 'model-labelled'} has any rows.")
    nlp = spacy.blank(lang)
    splits = defaultdict(list)
    for row in rows:
        doc = to_doc(row, nlp)
        splits[row["split"]].append(doc)
        if row["split"] in ("dev", "test") and "source" not in row:
            splits[f"{row['split']}-written"].append(doc)
    if unlabelled:
        texts = read_unlabelled(assets / "downloads", (row["text"] for row in rows), lang)
        splits["unlabelled"] = list(nlp.pipe(texts))
    held_out = _own_held_out(assets, rows) if size == Size.tiny else read_held_out(assets)
    counts = {}
    for name, docs in splits.items():
        kept = admitted(docs, held_out, name) if name in ("train", "unlabelled") else docs
        write_docs(kept, output / f"{name}.spacy")
        counts[name] = {"docs": len(kept), "held_out": len(docs) - len(kept)}
    srsly.write_json(output / "counts.json", counts)


def augment(
    corpus: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A .spacy file.")],
    output: Annotated[Path, typer.Argument(dir_okay=False, help="The .spacy file to write.")],
    share: Annotated[float, typer.Option(min=0, max=1, help="Of Docs that get a copy.")] = 0.1,
    seed: int = 0,
    lang: str = "en",
) -> None:
    """Add copies in upper, lower and title case, and without the full stop."""
    nlp = spacy.blank(lang)
    write_docs(augment_docs(read_docs(corpus, nlp), nlp, share=share, seed=seed), output)


def _written_rows(assets: Path, lang: str) -> list[Row]:
    paths = sorted(assets.glob(f"model-labelled/*.{lang}.jsonl"))
    return [row for path in paths for row in srsly.read_jsonl(path) if "text" in row]


def _own_held_out(assets: Path, rows: list[Row]) -> HeldOut:
    """For a model that is scored on no benchmark."""
    tests = (row["text"] for row in rows if row["split"] != "train")
    return HeldOut([*tests, *read_sentences(assets / "regression_inputs.txt")])


def admitted(docs: list[Doc], held_out: HeldOut, name: str) -> list[Doc]:
    kept = list(filter(held_out.admits, docs))
    msg.info(f"Dropped {len(docs) - len(kept)} held-out texts from {name}")
    return kept


def read_docs(path: Path, nlp: Language) -> Iterator[Doc]:
    """From a .spacy file, or a folder of them."""
    for file in walk_corpus(path, ".spacy") if path.is_dir() else [path]:
        yield from DocBin().from_disk(file).get_docs(nlp.vocab)


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    packed = DocBin(store_user_data=True, docs=docs)
    packed.to_disk(path)
    msg.good(f"Wrote {len(packed)} Docs to {path}")
