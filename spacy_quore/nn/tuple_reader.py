"""All that is read from a sentence whose arguments are marked."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .query_layers import Marked
from .quore_heads import QuoreHeads
from .spans import IMPOSSIBLE, Choice, SpanScorer, Tiling
from .tuples import Range, Slots, WordTuple

NEXT, SOURCE = range(2)
SPAN_LOSS_WEIGHT = 0.5  # That loss counts once for each word of a span.


class Target(NamedTuple):
    answer: WordTuple
    following: Sequence[Range] = ()  # The arguments that can come next.


class Reading(NamedTuple):
    answer: WordTuple
    following: list[Choice]


class TupleReader(nn.Module):
    """The relation's spans and their slots, the qualifiers, and the next argument."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, 1)
        self.heads = QuoreHeads(width)
        self.qualifiers = nn.Linear(width, 2)
        self.spans = SpanScorer(width, roles=2)
        self.slot_query = nn.Linear(width, width)
        self.outer_slots = nn.Linear(width, 2)

    def loss(self, marked: Marked, targets: Sequence[Target]) -> Tensor:
        answers = [target.answer for target in targets]
        summary = self._summary(marked)
        heads = self.heads(marked.states, summary, marked.free)
        loss = heads.loss([answer.spans for answer in answers])
        related = [row for row, answer in enumerate(answers) if answer.spans]
        if not related:
            return loss
        flags = [[answers[row].negated, answers[row].uncertain] for row in related]
        logits = self.qualifiers(summary[related]).float()
        loss += functional.binary_cross_entropy_with_logits(
            logits, logits.new_tensor(flags), reduction="sum"
        )
        cells = [
            (row, start, slot)
            for row, answer in enumerate(answers)
            for slot, spans in enumerate(answer.slots)
            for start, _ in spans
        ]
        loss -= self._slots(marked)[torch.tensor(cells, device=loss.device).unbind(1)].sum()
        gold = [_span_roles(targets[row]) for row in related]
        tiling = Tiling(self.spans(marked.states[related], marked.free[related]))
        return loss + SPAN_LOSS_WEIGHT * tiling.loss(gold)

    def read(self, marked: Marked, arguments: Sequence[tuple[Range, ...]]) -> list[Reading]:
        summary = self._summary(marked)
        answers = self.heads(marked.states, summary, marked.free).decode()
        flags = (self.qualifiers(summary) > 0).tolist()
        slots = self._slots(marked).argmax(dim=2).tolist()
        choices = Tiling(self.spans(marked.states, marked.free)).decode()
        readings = []
        for row, (spans, probability, head) in enumerate(answers):
            found = WordTuple(
                arguments=arguments[row],
                slots=_fill_slots(arguments[row], spans, slots[row]),
                score=probability,
                head=head,
                negated=flags[row][0],
                uncertain=flags[row][1],
                source=next((c.span for c in choices[row][SOURCE] if c.presence > 0.5), None),
            )
            readings.append(Reading(found, choices[row][NEXT]))
        return readings

    def _summary(self, marked: Marked) -> Tensor:
        weights = self.attention(marked.states).float()
        weights = weights.masked_fill(~marked.mask[..., None], IMPOSSIBLE).softmax(dim=1)
        return (weights * marked.states).sum(dim=1)

    def _slots(self, marked: Marked) -> Tensor:
        """(queries, words, slots), log probabilities. A word points at the argument that its slot
        brings in; the first and last slots also have scores of their own."""
        states, starts = marked.states, marked.starts
        index = starts.roll(-1, dims=1).clamp(min=0)[..., None].expand(-1, -1, states.shape[2])
        # `slot_query` of each word against each argument, in the order that multiplies least.
        arguments, query = states.gather(1, index), self.slot_query
        pointed = states @ (arguments @ query.weight.to(states.dtype)).mT
        pointed = (pointed + (arguments @ query.bias.to(states.dtype))[:, None]).float()
        first, last = self.outer_slots(states).float().split(1, dim=2)
        slot = torch.arange(starts.shape[1], device=states.device)
        final = (starts >= 0).sum(dim=1)[:, None, None] - 1
        scores = torch.where(
            slot == final, last, pointed * states.shape[2] ** -0.5 + first * (slot == 0)
        )
        return scores.masked_fill(slot > final, IMPOSSIBLE).log_softmax(dim=2)


def _span_roles(target: Target) -> list[tuple[int, Range]]:
    source = target.answer.source
    return [(NEXT, span) for span in target.following] + ([(SOURCE, source)] if source else [])


def _fill_slots(arguments: tuple[Range, ...], spans: list[Range], slot_at: list[int]) -> Slots:
    slots = []
    for slot, (next_start, _) in enumerate([*arguments[1:], (-1, -1)]):
        own = [span for span in spans if slot_at[span[0]] == slot]
        # A fronted preposition is read last, next to its argument.
        slots.append(tuple(sorted(own, key=lambda span: span[1] == next_start)))
    return tuple(slots)
