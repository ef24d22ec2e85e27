"""The `questions` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import spacy
import typer
from wasabi import msg

from ..formats.extras import needs_extra


def questions(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", exists=True, dir_okay=False, help="SQuAD or NewsQA files."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="JSON lines file to write.")
    ],
    parser: Annotated[
        str, typer.Option(help="Name or path of an English pipeline with a parser.")
    ] = "en_core_web_sm",
    max_length: Annotated[
        int, typer.Option(min=1, help="Drop questions of more characters than this.")
    ] = 60,
) -> None:
    """Turn questions and their answers into (subject, relation, object) tuples."""
    with needs_extra("train", "lemminflect"):
        from ..corpora.questions import convert_questions, read_questions
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise ValueError(f"{output} is also an input. Choose another --output.")
    try:
        nlp = spacy.load(parser, exclude=["ner"])
    except OSError as error:
        raise ValueError(
            f"The parser {parser} is not installed. Run `python -m spacy download {parser}`, "
            "or give --parser the path of a pipeline."
        ) from error
    records = [question for path in inputs for question in read_questions(path)]
    conversion = convert_questions(records, nlp, max_length=max_length)
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w", encoding="utf-8") as file:
        for item in conversion.tuples:
            file.write(json.dumps(asdict(item), ensure_ascii=False) + "\n")
    for header, counts in (("Rule", conversion.rules), ("Dropped", conversion.dropped)):
        if counts:
            msg.table(
                counts.most_common(), header=(header, "Questions"), divider=True, aligns=("l", "r")
            )
    msg.good(
        f"Wrote {len(conversion.tuples)} tuples to {output}",
        f"That is {conversion.coverage:.1%} of the answerable questions within the length limit.",
    )
