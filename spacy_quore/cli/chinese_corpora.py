"""The command that prepares SAOKE and COER for the paper's experiments."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from wasabi import msg

from ..corpora.chinese.splits import RECIPES, full_corpus, split
from ..corpora.held_out import read_held_out
from ..queries import Context
from .corpus import Assets, write_docs


def convert_chinese(
    output: Annotated[Path, typer.Argument(file_okay=False, help="Gets a folder for each corpus.")],
    assets: Assets = Path("assets"),
) -> None:
    """Write COER and SAOKE as train, dev and test queries, split by sentence."""
    nlp = spacy.blank("zh")
    held_out = read_held_out(assets)
    for corpus, recipe in RECIPES.items():
        msg.divider(corpus)
        if path := full_corpus(recipe, assets):
            msg.info(f"Adding {path} to train")
        dropped: Counter[str] = Counter()
        counts = {}
        for name, contexts in split(recipe, assets, dropped).items():
            kept = []
            for context in contexts:
                if name == "test" or held_out.admits(nlp.make_doc(context.text)):
                    kept.append(context)
                else:
                    dropped["held-out sentence"] += len(context.queries)
            write_docs((context.to_doc(nlp) for context in kept), output / corpus / f"{name}.spacy")
            counts[name] = _count(kept)
        rows = [(name, *row.values()) for name, row in counts.items()]
        msg.table(rows, header=("Split", "Contexts", "Queries", "Multi-span"))
        msg.table(dropped.most_common(), header=("Reason", "Dropped"), max_col=50)
        counts["dropped"] = dict(dropped.most_common())
        srsly.write_json(output / corpus / "counts.json", counts)


def _count(contexts: list[Context]) -> dict[str, int]:
    queries = [query for context in contexts for query in context.queries]
    multi_span = sum(len(query.spans) > 1 for query in queries)
    return {"contexts": len(contexts), "queries": len(queries), "multi_span": multi_span}
