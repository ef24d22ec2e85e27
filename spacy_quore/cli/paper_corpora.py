"""The commands that prepare the corpora of the QuORE paper."""

import shutil
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from spacy.language import Language
from wasabi import msg

from ..corpora.paper import negatives
from ..corpora.paper.splits import build_corpora, count_queries
from ..queries import Context
from .corpus import Assets, read_docs, write_docs


def convert_paper(
    output: Annotated[Path, typer.Argument(file_okay=False, help="Folder for the corpora.")],
    assets: Assets = Path("assets"),
    seed: int = 0,
) -> None:
    """Write the QuORE paper's English corpora, and count what was dropped."""
    splits, dropped, notes = build_corpora(assets, seed=seed)
    for note in notes:
        msg.info(note)
    rows = [
        (source, reason, count)
        for source, counts in dropped.items()
        for reason, count in (+counts).most_common()
    ]
    msg.table(rows, header=("From", "Reason", "Dropped"), aligns=("l", "l", "r"), max_col=50)
    nlp = spacy.blank("en")
    for name, contexts in splits.items():
        write_docs((context.to_doc(nlp) for context in contexts), output / f"{name}.spacy")
    sizes = {
        name: {
            "sentences": len({context.text for context in contexts}),
            "contexts": len(contexts),
            "queries": count_queries(contexts),
        }
        for name, contexts in splits.items()
    }
    reasons = {source: dict(+counts) for source, counts in dropped.items()}
    srsly.write_json(output / "counts.json", {"kept": sizes, "dropped": reasons, "notes": notes})


def add_negatives(
    corpus: Annotated[
        Path, typer.Argument(exists=True, help="A .spacy file, or a folder of train, dev and test.")
    ],
    output: Annotated[Path, typer.Argument(help="The file or folder to write.")],
    seed: int = 0,
    lang: str = "en",
) -> None:
    """Add pairs of arguments that have no relation, by the QuORE paper's Algorithm 1.

    In a folder, a given SPLIT-augmented.spacy is copied in place of a new draw.
    """
    if output.resolve() == corpus.resolve():
        raise ValueError(f"The output would replace the corpus {corpus}. Give another path.")
    nlp = spacy.blank(lang)
    if corpus.is_file():
        _augment_file(corpus, output, nlp, seed)
        return
    paths = [corpus / f"{split}.spacy" for split in ("train", "dev", "test")]
    if not any(path.exists() for path in paths):
        raise ValueError(f"{corpus} has no train.spacy, dev.spacy or test.spacy.")
    output.mkdir(parents=True, exist_ok=True)
    for path in paths:
        given = path.with_stem(f"{path.stem}-augmented")
        if given.exists():
            shutil.copyfile(given, output / path.name)
            msg.good(f"Copied {given} to {output / path.name}")
        elif path.exists():
            _augment_file(path, output / path.name, nlp, seed)


def _augment_file(corpus: Path, output: Path, nlp: Language, seed: int) -> None:
    docs = list(read_docs(corpus, nlp))
    contexts = [context for doc in docs if (context := Context.from_doc(doc))]
    if len(contexts) < len(docs):
        raise ValueError(f"{len(docs) - len(contexts)} Docs of {corpus} have no gold queries.")
    augmented = list(negatives.add_negatives(contexts, seed=seed))
    for doc, context in zip(docs, augmented, strict=True):
        doc.user_data.update(context.to_doc(nlp).user_data)  # The Doc keeps its other annotation.
    msg.info(f"Added {count_queries(augmented) - count_queries(contexts)} negatives")
    write_docs(docs, output)
