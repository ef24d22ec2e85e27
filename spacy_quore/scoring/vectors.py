"""Scorers for implicit tuples, whose relation can be worded in many ways.

`score_vectors` follows Beckerman and Christakis (2019) and is lenient; `score_labels` is strict.
Both ignore case and punctuation, pair tuples one to one, and count only gold sentences.
"""

import math
import random
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy
import spacy
from numpy.typing import NDArray
from spacy.vectors import Vectors  # type: ignore[import-not-found, unused-ignore]
from spacy.vocab import Vocab

from .extraction import Curve, Extraction, trace_curve
from .tuples import SLIGHT_WORDS

_WORD = re.compile(r"\w+")
# Unrelated arguments share these too often. spaCy's stop words would take the pronouns as well.
_FUNCTION_WORDS = SLIGHT_WORDS | {"and", "at", "by", "for", "in", "of", "on", "s", "to", "with"}


def load_vectors(source: str | Path) -> Vocab:
    """Load word vectors from a GloVe text file, or from a spaCy pipeline by name or path."""
    vocab = _read_glove(Path(source)) if Path(source).is_file() else spacy.load(source).vocab
    _require_vectors(vocab)
    return vocab


def score_vectors(
    gold: Iterable[Extraction], predicted: Iterable[Extraction], vocab: Vocab, *, threshold: float
) -> Curve:
    """Match tuples whose subjects, relations and objects each have a cosine of `threshold` or more.

    A cosine means different things under different vectors: take it from `fix_threshold`.
    """
    similarity = make_similarity(vocab)
    return trace_curve(
        gold, predicted, lambda target, guess: similarity(target, guess) >= threshold, _credit
    )


def score_labels(gold: Iterable[Extraction], predicted: Iterable[Extraction]) -> Curve:
    """Match tuples whose relations are equal and whose subjects and objects each overlap.

    Relations are compared without articles, "is" and "was". Arguments overlap if they are the
    same or share more than a function word.
    """
    return trace_curve(gold, predicted, _same_label, _credit)


def fix_threshold(
    gold: Iterable[Extraction],
    vocab: Vocab,
    *,
    rejected: float = 0.95,
    pairs: int = 10_000,
    seed: int = 0,
) -> float:
    """The lowest threshold at which a share `rejected` of random pairs of gold tuples fail.

    The paper gives no threshold. This one sees no system's output, so it can favour none.
    """
    if not 0 < rejected <= 1 or pairs < 1:
        raise ValueError(f"Expected 0 < rejected <= 1 and pairs >= 1, got {rejected} and {pairs}.")
    distinct = list({tuple(map(_words, target.triple)): target for target in gold}.values())
    if len(distinct) < 2:
        raise ValueError(f"Expected two or more different gold tuples, got {len(distinct)}.")
    similarity, generator = make_similarity(vocab), random.Random(seed)
    values = sorted(similarity(*generator.sample(distinct, 2)) for _ in range(pairs))
    # A pair that equals the threshold passes, so step just above the last that must fail.
    return math.nextafter(values[math.ceil(rejected * pairs) - 1], math.inf)


def make_similarity(vocab: Vocab) -> Callable[[Extraction, Extraction], float]:
    """Make a function that gives the lowest of two tuples' three cosines of mean word vectors."""
    _require_vectors(vocab)

    @cache
    def direction(words: tuple[str, ...]) -> NDArray[numpy.float64]:
        # A sum points the same way as a mean, and unknown words add nothing to it.
        total = numpy.zeros(vocab.vectors_length)
        for word in words:
            total += numpy.asarray(vocab.get_vector(word))
        return total / (numpy.linalg.norm(total) or 1.0)

    def cosine(first: str, second: str) -> float:
        left, right = _words(first), _words(second)
        # A name with no vector must still match itself.
        return 1.0 if left == right else float(direction(left) @ direction(right))

    return lambda first, second: min(map(cosine, first.triple, second.triple))


def _read_glove(path: Path) -> Vocab:
    rows: dict[str, NDArray[numpy.float32]] = {}
    with path.open(encoding="utf-8") as lines:
        width = lines.readline().strip().count(" ")
        lines.seek(0)
        for number, line in enumerate(lines, start=1):
            # From the right, because a few of GloVe's words contain spaces.
            word, *values = line.rstrip().rsplit(" ", width)
            try:
                rows[word] = numpy.array(values, dtype=numpy.float32).reshape(width)
            except ValueError:
                raise ValueError(
                    f"Expected a word and {width} numbers on line {number} of {path}. "
                    "Check that this is an unpacked GloVe text file, with no header."
                ) from None
    vocab = Vocab()
    if rows:
        data = numpy.stack(list(rows.values()))
        vocab.vectors = Vectors(strings=vocab.strings, data=data, keys=list(rows))
    return vocab


def _require_vectors(vocab: Vocab) -> None:
    if not vocab.vectors.size:
        raise ValueError(
            "The vocabulary has no word vectors. Use a GloVe text file, or a pipeline that has "
            "them, such as en_core_web_lg."
        )


def _words(text: str, without: frozenset[str] = frozenset()) -> tuple[str, ...]:
    return tuple(word for word in _WORD.findall(text.lower()) if word not in without)


def _same_label(gold: Extraction, predicted: Extraction) -> bool:
    if _words(gold.relation, SLIGHT_WORDS) != _words(predicted.relation, SLIGHT_WORDS):
        return False
    return all(map(_overlap, gold.triple[::2], predicted.triple[::2]))


def _overlap(first: str, second: str) -> bool:
    left, right = _words(first), _words(second)
    return left == right or bool(set(left) & set(right) - _FUNCTION_WORDS)


def _credit(rows: list[list[bool]]) -> tuple[float, float]:
    """The size of the largest one-to-one pairing, which unlike a greedy one ignores order."""
    partners: dict[int, int] = {}

    def place(prediction: int, tried: set[int]) -> bool:
        for target, matches in enumerate(rows[prediction]):
            if matches and target not in tried:
                tried.add(target)
                if target not in partners or place(partners[target], tried):
                    partners[target] = prediction
                    return True
        return False

    paired = sum(place(prediction, set()) for prediction in range(len(rows)))
    return paired, paired
