"""Teaching a small encoder to give a trained teacher's heads what their own encoder gives them."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from .batching import by_length
from .encode_once import EncodeOnce
from .encoder import WordEncoder
from .precision import accelerate, mixed_precision
from .span_pairs import SpanPairs

Head = EncodeOnce | SpanPairs

_WARMUP = 0.05
_SWAPPED_WORDS = 0.1
_SPLICED_SENTENCES = 0.3
_SHUFFLED_BATCHES = 16


class Distillation:
    """The student's vectors go through new input layers, whose outputs must match the old ones'.
    All the rest of each head then works as it is. No labels are needed."""

    def __init__(self, teacher: WordEncoder, heads: Sequence[Head], student: WordEncoder) -> None:
        self.teacher, self.heads, self.student = teacher.eval(), heads, student
        self.old: list[Any] = [
            head.get_submodule(name) for head in heads for name in head.input_layers
        ]
        self.new = nn.ModuleList(nn.Linear(student.width, len(old.weight)) for old in self.old)
        for network in (student, self.new):
            accelerate(network.to(teacher.device), teacher.device)

    def train(
        self, sentences: Sequence[list[str]], *, steps: int, batch_words: int, learn_rate: float
    ) -> Iterator[float]:
        """Yields each step's share of the teacher's variance that is still unexplained."""
        parameters = [*self.student.train().requires_grad_().parameters(), *self.new.parameters()]
        optimizer = torch.optim.AdamW(parameters, learn_rate, betas=(0.9, 0.98), fused=True)
        schedule = LambdaLR(
            optimizer, lambda step: min((step + 1) / steps / _WARMUP, 1 - step / steps)
        )
        for _, batch in zip(range(steps), _batches(sentences, batch_words), strict=False):
            loss = self._loss(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            yield loss.item()

    def student_heads(self) -> Iterator[Head]:
        layers = iter(self.new)
        for head in self.heads:
            state = head.state_dict()
            for name in head.input_layers:
                state |= next(layers).state_dict(prefix=f"{name}.")
            settings: dict[str, Any] = head.settings | {"input_width": self.student.width}
            narrow = type(head)(**settings)
            narrow.load_state_dict(state)
            yield narrow

    def _loss(self, batch: list[list[str]]) -> Tensor:
        width = max(map(len, batch))
        cells = [row * width + i for row, words in enumerate(batch) for i in range(len(words))]
        real = torch.tensor(cells, device=self.teacher.device)
        with mixed_precision(real.device):
            with torch.no_grad():
                theirs = self.teacher(batch).flatten(0, 1)[real]
                wanted = [layer(theirs).float() for layer in self.old]
            ours = self.student(batch).flatten(0, 1).index_select(0, real)
            errors = [
                (layer(ours).float() - target).square().mean() / target.var(dim=0).mean()
                for layer, target in zip(self.new, wanted, strict=True)
            ]
        return torch.stack(errors).mean()


def _batches(sentences: Sequence[list[str]], words: int) -> Iterator[list[list[str]]]:
    """Endless, and varied, so that a small corpus is not learned by heart."""
    size = _SHUFFLED_BATCHES * words * len(sentences) // sum(map(len, sentences)) + 1
    while True:
        drawn = [_varied(sentence, sentences) for sentence in random.choices(sentences, k=size)]
        batches = list(by_length(list(map(len, drawn)), budget=words))
        random.shuffle(batches)
        yield from ([drawn[index] for index in batch] for batch in batches)


def _varied(words: list[str], sentences: Sequence[list[str]]) -> list[str]:
    if random.random() < _SPLICED_SENTENCES:
        other = random.choice(sentences)
        return words[: random.randint(1, len(words))] + other[random.randrange(len(other)) :]
    varied = list(words)
    for _ in range(round(random.uniform(0, 2 * _SWAPPED_WORDS) * len(words))):
        varied[random.randrange(len(words))] = random.choice(random.choice(sentences))
    return varied
