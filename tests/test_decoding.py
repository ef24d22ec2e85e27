import math
from itertools import combinations, pairwise, product

import numpy
import pytest
import torch

from spacy_quore.nn import weights
from spacy_quore.nn.encode_once import EncodeOnce, by_predicate
from spacy_quore.nn.precision import accelerate
from spacy_quore.nn.quore_heads import INSIDE, OUTSIDE, QuoreHeads, tagged_spans, viterbi
from spacy_quore.nn.spans import SpanScorer, Tiling
from spacy_quore.nn.tuples import WordTuple, overlap, positions
from spacy_quore.pipes.calibration import Calibration

seeds = pytest.mark.parametrize("seed", range(8))


def valid_tags(length):
    return [
        tags
        for tags in product(range(3), repeat=length)
        if (OUTSIDE, INSIDE) not in pairwise((OUTSIDE, *tags))
    ]


@seeds
def test_viterbi_finds_the_best_valid_tags(seed):
    scores = numpy.random.default_rng(seed).normal(size=(20, seed % 5 + 1, 3))
    for row, tags in zip(scores, viterbi(scores), strict=True):
        best = max(valid_tags(len(row)), key=lambda tags: row[range(len(row)), tags].sum())
        assert tuple(tags) == best


def test_tags_become_spans():
    tags = numpy.array([[1, 2, 1, 0, 1], [0, 0, 0, 0, 0], [0, 1, 2, 2, 2]])
    assert tagged_spans(tags) == [[(0, 2), (2, 3), (4, 5)], [], [(1, 5)]]


def random_heads(seed, queries, words):
    torch.manual_seed(seed)
    allowed = torch.rand(queries, words) < 0.7
    with torch.no_grad():
        states = 5 * torch.randn(queries, words, 8)
        return QuoreHeads(8)(states, states[:, 0], allowed), allowed


@seeds
def test_only_a_single_span_has_probability_under_sse(seed):
    heads, allowed = random_heads(seed, 1, 4)
    selector, tags = heads.selector[0].exp(), heads.tags[0].exp()
    for sequence in valid_tags(4):
        (spans,) = tagged_spans(numpy.array([sequence]))
        expected = selector[1] * tags[range(4), sequence].prod()
        if len(spans) == 1:
            ((start, end),) = spans
            expected += selector[0] * (heads.starts[0, start] + heads.ends[0, end - 1]).exp()
        assert heads.likelihood([spans]).exp().item() == pytest.approx(expected.item(), abs=1e-5)


@seeds
def test_answers_avoid_arguments_and_padding(seed):
    heads, allowed = random_heads(seed, 40, 5)
    for row, answer in enumerate(heads.decode()):
        assert allowed[row, positions(answer.spans)].all()
        assert 0 <= answer.probability <= 1.0001


@seeds
def test_a_tiling_matches_its_definition_and_never_overlaps(seed):
    torch.manual_seed(seed)
    allowed = torch.rand(1, 7) < 0.8
    with torch.no_grad():
        scores = SpanScorer(8, roles=2)(4 * torch.randn(1, 7, 8), allowed)
    tiling = Tiling(scores)
    for word in range(7):
        total = 1 + scores[0, :, : word + 1, word:].exp().sum().item()
        assert tiling.log_total[0, word].item() == pytest.approx(math.log(total), abs=1e-4)
    spans = [choice.span for role in tiling.decode()[0] for choice in role]
    assert allowed[0, positions(spans)].all()
    assert not any(overlap(a, b) for a, b in combinations(spans, 2))


def test_verbs_that_share_an_auxiliary_get_their_own_predicate_words():
    first = WordTuple(((0, 1), (5, 6)), slots=(((1, 3),), ()))
    second = WordTuple(((0, 1), (5, 6)), slots=(((1, 2), (4, 5)), ()))
    assert by_predicate([second, first]) == {1: [first], 4: [second]}


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 0), (True, 0.01)])
def test_weights_survive_storage(int8, tolerance):
    network = EncodeOnce(input_width=128, width=192, depth=1, dropout=0.0)
    loaded = weights.load(EncodeOnce, weights.dump(network, int8=int8))
    for ours, theirs in zip(network.parameters(), loaded.parameters(), strict=True):
        assert (ours - theirs).abs().max() <= tolerance * ours.abs().max()


@pytest.mark.parametrize("rows", [1, 8, 37, 1000])
def test_the_fast_layers_compute_the_same(rows):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(128, 256), torch.nn.Dropout(0.25)).eval()
    inputs = torch.randn(2, rows, 128)
    expected = network(inputs)
    accelerate(network, torch.device("cpu"))
    assert torch.allclose(network(inputs), expected, atol=0.03)
    dropped = network.train()[1](torch.ones(100_000))
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)


def test_calibration_learns_how_often_scores_are_right():
    outcomes = [(0.99, i < 70) for i in range(100)] + [(0.5, i < 20) for i in range(100)]
    calibration = Calibration.fit(outcomes)
    assert calibration.score(0.99) == pytest.approx(0.7, abs=0.01)
    assert calibration.probability(0.2) == pytest.approx(0.5, abs=0.01)
