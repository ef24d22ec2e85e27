"""Readers for other systems' released output, each from an uncompressed UTF-8 file.

They skip the rows that the benchmarks' own readers skip, so that published figures come out.
"""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from ..scoring.extraction import Extraction
from .files import read_rows

_OPENIE4_PART = re.compile(r"\w+\((.*?),List\(")
_NEURAL_SENTENCE = re.compile(r"SENT \d+: (.*)")
_NEURAL_HYPOTHESIS = re.compile(r"\[(\S+)\] (\[.*\])")


def read_openie4(path: Path) -> list[Extraction]:
    """Read Open IE 4's output, skipping tuples with an empty part."""
    extractions = []
    for confidence, _context, *parts, sentence in read_rows(path, columns=6):
        texts = [match[1] for match in map(_OPENIE4_PART.match, parts) if match]
        if len(texts) == 3:
            subject, relation, target = texts
            extractions.append(Extraction(sentence, relation, (subject, target), float(confidence)))
    return extractions


def read_clausie(path: Path) -> list[Extraction]:
    """Read ClausIE's output, where tuples follow their sentence, skipping those with no object."""
    extractions = []
    sentence = ""
    for fields in read_rows(path):
        if len(fields) == 1:
            sentence = fields[0]
        elif len(fields) == 5:
            subject, relation, target = (quoted[1:-1] for quoted in fields[1:4])
            extractions.append(Extraction(sentence, relation, (subject, target), float(fields[4])))
    return extractions


def read_props(path: Path) -> list[Extraction]:
    """Read PropS's output, dropping the role that precedes each argument."""
    return [
        Extraction(sentence, relation, tuple(roles_and_arguments[1::2]), float(confidence))
        for confidence, sentence, relation, *roles_and_arguments in read_rows(path, columns=3)
    ]


def read_reverb(path: Path) -> list[Extraction]:
    """Read ReVerb's output, taking the words as written rather than their normal forms."""
    return [
        Extraction(fields[12], fields[3], (fields[2], fields[4]), float(fields[11]))
        for fields in read_rows(path, columns=13)
    ]


def read_neural(path: Path) -> list[Extraction]:
    """Read the OpenNMT log of Beckerman and Christakis's model.

    Every hypothesis of three or more parts is a tuple, with its log-likelihood as confidence.
    """
    extractions = []
    sentence = ""
    for line, *_ in read_rows(path):
        if match := _NEURAL_SENTENCE.fullmatch(line):
            sentence = " ".join(ast.literal_eval(match[1]))
        elif match := _NEURAL_HYPOTHESIS.fullmatch(line):
            parts = [part.strip() for part in " ".join(ast.literal_eval(match[2])).split("<>")]
            if len(parts) >= 3:
                subject, relation, *rest = parts
                extractions.append(
                    Extraction(sentence, relation, (subject, *rest), float(match[1]))
                )
    return extractions


def read_benchie_system(path: Path, sentences: Sequence[str]) -> list[Extraction]:
    """Read a system's output as released with BenchIE, which numbers `sentences` from 1."""
    extractions = []
    for number, subject, relation, *rest in read_rows(path, columns=3):
        if not 1 <= int(number) <= len(sentences):
            raise ValueError(
                f"{path} names sentence {number}, but {len(sentences)} sentences were given. "
                "Pass all of the benchmark's sentences, in order."
            )
        extractions.append(Extraction(sentences[int(number) - 1], relation, (subject, *rest)))
    return extractions
