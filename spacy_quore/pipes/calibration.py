"""Platt scaling: from a network's probability to the chance that a tuple is right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

_EDGE = 1e-3  # Scores have three decimals.
_FEWEST_OUTCOMES = 10


class Calibration(NamedTuple):
    slope: float = 1.0
    intercept: float = 0.0

    def score(self, probability: float) -> float:
        return round(_sigmoid(self.slope * _logit(probability) + self.intercept), 3)

    def probability(self, score: float) -> float:
        return _sigmoid((_logit(score) - self.intercept) / self.slope)

    @classmethod
    def fit(cls, outcomes: Sequence[tuple[float, bool]]) -> "Calibration":
        """outcomes: each prediction's probability, and whether it was right."""
        right = [hit for _, hit in outcomes]
        if min(right.count(True), right.count(False)) < _FEWEST_OUTCOMES:
            raise ValueError(
                f"Calibration needs {_FEWEST_OUTCOMES} right and {_FEWEST_OUTCOMES} wrong "
                f"predictions, and got {right.count(True)} and {right.count(False)}. "
                "Give it more gold Docs."
            )
        logits = torch.tensor([_logit(probability) for probability, _ in outcomes])
        wanted = torch.tensor(right, dtype=torch.float32)
        line = torch.tensor([1.0, 0.0], requires_grad=True)
        optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            predicted = line[0] * logits + line[1]
            value = torch.nn.functional.binary_cross_entropy_with_logits(predicted, wanted)
            value.backward()
            return value

        optimizer.step(loss)
        return cls(*(round(value, 4) for value in line.tolist()))


def _logit(probability: float) -> float:
    probability = min(max(probability, _EDGE), 1 - _EDGE)
    return math.log(probability / (1 - probability))


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
