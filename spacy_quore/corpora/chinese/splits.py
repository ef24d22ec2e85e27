"""Train, dev and test sets for the paper's experiments, made by sentence from the samples."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ...queries import Context
from ..held_out import sentence_key
from . import coer, saoke, texts
from .contexts import digest, merge
from .tags import read_tagged

Reader = Callable[[Path, Counter[str]], Iterator[Context]]


class Recipe(NamedTuple):
    """Files are named from the downloads folder."""

    samples: Mapping[str, Reader]  # Those that give offsets come first, and so win ties.
    test: tuple[str, ...]  # Every sentence of these files.
    dev: str  # The file that dev is drawn from.
    dev_size: int
    full: tuple[str, Reader]  # The whole corpus, which users may put in the folder `full`.
    trains_only: tuple[str, ...] = ()  # Samples whose facts never join a dev or test sentence.


RECIPES = {
    "coer": Recipe(
        samples={
            **dict.fromkeys(texts.COER_INDEXED, coer.read_indexed),
            texts.COER_TAGGED: read_tagged,
            texts.COER_XML: coer.read_coer,
            texts.COER_MULTI_DEV: coer.read_multi_triple,
            texts.COER_MULTI_TRAIN: coer.read_multi_triple,
        },
        test=texts.COER_TEST,
        dev=texts.COER_MULTI_DEV,
        dev_size=800,
        full=("COER.xml", coer.read_coer),
    ),
    "saoke": Recipe(
        samples={
            texts.SAOKE_TEST: read_tagged,
            texts.SAOKE_DEV: read_tagged,
            **dict.fromkeys(texts.FIRST_FACTS, saoke.read_first_facts),
        },
        test=(texts.SAOKE_TEST,),
        dev=texts.SAOKE_DEV,
        dev_size=400,
        full=("SAOKE_DATA.json", saoke.read_saoke),
        trains_only=texts.FIRST_FACTS,
    ),
}


def full_corpus(recipe: Recipe, assets: Path) -> Path | None:
    path = assets / "full" / recipe.full[0]
    return path if path.exists() else None


def split(recipe: Recipe, assets: Path, dropped: Counter[str]) -> dict[str, list[Context]]:
    """Sentences that differ only in punctuation or width go to the same split."""
    downloads = assets / "downloads"
    test = set(map(sentence_key, texts.read_texts(downloads, *recipe.test)))
    pool = set(map(sentence_key, texts.read_texts(downloads, recipe.dev))) - test
    homes = dict.fromkeys(sorted(pool, key=digest)[: recipe.dev_size], "dev")
    homes |= dict.fromkeys(test, "test")
    splits: dict[str, list[Context]] = {"train": [], "dev": [], "test": []}

    def deal(contexts: Iterable[Context], *, trains_only: bool) -> None:
        for context in contexts:
            home = homes.get(sentence_key(context.text), "train")
            if trains_only and home != "train":
                dropped["dev or test sentence"] += len(context.queries)
            else:
                splits[home].append(context)

    for name, read in recipe.samples.items():
        deal(read(downloads / name, dropped), trains_only=name in recipe.trains_only)
    if path := full_corpus(recipe, assets):
        deal(recipe.full[1](path, dropped), trains_only=True)
    return {name: list(merge(contexts, dropped)) for name, contexts in splits.items()}
