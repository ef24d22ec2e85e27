"""The sentences of the Chinese downloads, whether or not their labels can be used."""

from collections.abc import Iterator
from pathlib import Path

import srsly

from ..files import expecting
from .saoke import read_blocks

SAOKE_DEV = "saoke-span/dev_4373.txt"
SAOKE_TEST = "saoke-span/test_4440.txt"
FIRST_FACTS = tuple(f"saoke-first-fact/SAOKE_REL.{part}" for part in ("train", "dev", "test"))
COER_INDEXED = ("coer/mini_corekb_test.txt", "coer/mini_corekb_dev.txt")
COER_TAGGED = "coer/test_2000.txt"
COER_MULTI_TRAIN = "coer/multi_triple_train.json"
COER_MULTI_DEV = "coer/multi_triple_dev.json"
COER_XML = "coer/test_result.xml"
COER_TEST = (COER_TAGGED, COER_INDEXED[0])

_TEXT_FIELDS = {
    **dict.fromkeys((SAOKE_DEV, SAOKE_TEST, COER_TAGGED), "sentence"),
    **dict.fromkeys(COER_INDEXED, "token"),
    **dict.fromkeys((COER_MULTI_TRAIN, COER_MULTI_DEV), "text"),
}


def read_texts(downloads: Path, *names: str) -> Iterator[str]:
    """The sentence of each line, or block, of the named files."""
    for name in names:
        path = downloads / name
        with expecting("the file that the manifest names", path):
            if name in FIRST_FACTS:
                yield from (text for text, _ in read_blocks(path))
            else:
                yield from (row[_TEXT_FIELDS[name]] for row in srsly.read_jsonl(path))
