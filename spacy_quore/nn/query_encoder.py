"""QuORE as published: the encoder reads each query together with its context."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from .batching import by_length, in_order, scaled
from .encoder import WordEncoder
from .quore_heads import Distributions, HeadChoice, QuoreHeads
from .templates import TEMPLATES, TemplateName
from .tuples import Lesson, Questions, Range, Slots, WordTuple
from .weights import Network

_PASS_PIECES = 2048


class _Input(NamedTuple):
    query: list[str]
    context: list[str]


class QueryEncoder(Network):
    def __init__(
        self, *, encoder: dict[str, Any], template: TemplateName, heads: HeadChoice, max_pieces: int
    ) -> None:
        super().__init__(encoder=encoder, template=template, heads=heads, max_pieces=max_pieces)
        self.encoder = WordEncoder(**encoder)
        # The paper tunes all of BERT, and adds nothing to its input.
        self.encoder.requires_grad_(True).case.requires_grad_(False)
        self.heads = QuoreHeads(self.encoder.width, heads)
        if template not in TEMPLATES:
            raise ValueError(f"template must be one of {tuple(TEMPLATES)}, got {template!r}.")
        self.template = TEMPLATES[template]
        self.room = (
            min(max_pieces - 2, self.encoder.room) - 1
        )  # For words; three pieces are special.

    @classmethod
    def untrained(cls, lessons: Sequence[Lesson], **settings: Any) -> Self:
        encoder = WordEncoder.pretrained(settings.pop("name"), masking=0)
        network = cls(encoder=encoder.settings, **settings)
        network.encoder.load_state_dict(encoder.state_dict())
        return network

    def answer(self, asked: Sequence[Questions]) -> list[list[WordTuple]]:
        """For each context, the answer to each of its tuples of arguments."""
        inputs = [self._input(words, arguments) for words, many in asked for arguments in many]
        batches = self._batches(inputs)
        answers = iter(in_order(batches, [self([inputs[i] for i in b]).decode() for b in batches]))
        return [
            [
                WordTuple(arguments, slots_by_place(arguments, spans), score=score, head=head)
                for arguments, (spans, score, head) in zip(many, answers, strict=False)
            ]
            for _, many in asked
        ]

    def loss(self, lessons: Sequence[Lesson]) -> Tensor:
        gold = [
            (self._input(lesson.words, found.arguments), found.spans)
            for lesson in lessons
            for found in dict.fromkeys((*lesson.tuples, *lesson.queries))
        ]
        loss = torch.zeros((), device=self.device, requires_grad=True)
        for batch in self._batches([given for given, _ in gold]):
            inputs, answers = zip(*(gold[index] for index in batch), strict=True)
            loss = loss + self(inputs).loss(answers)
        return loss

    def forward(self, inputs: Sequence[_Input]) -> Distributions:
        """A long context is read in overlapping parts, whose vectors are averaged, so that the
        heads still choose among all its words at once."""
        parts = [(row, part) for row, given in enumerate(inputs) for part in self._parts(given)]
        vectors, summaries = self.encoder.read(
            [inputs[row].context[start:end] for row, (start, end) in parts],
            queries=[inputs[row].query for row, _ in parts],
            room=self.room,
        )
        lengths = torch.tensor([len(given.context) for given in inputs])
        words = int(lengths.max())
        if len(parts) > len(inputs):
            rows = [row for row, _ in parts]
            cells = [row * words + word for row, part in parts for word in range(*part)]
            read = torch.cat([v[: b - a] for v, (_, (a, b)) in zip(vectors, parts, strict=True)])
            vectors = _means(read, cells, len(inputs) * words).unflatten(0, (-1, words))
            summaries = _means(summaries, rows, len(inputs))
        allowed = (torch.arange(words) < lengths[:, None]).to(self.device)
        return self.heads(vectors, summaries, allowed)

    def _input(self, words: list[str], arguments: Sequence[Range]) -> _Input:
        """Long arguments lose their ends, so that the query leaves room for the context."""
        share = self.room // 2 // len(arguments)
        quoted = [words[start:end] for start, end in arguments]
        query = self.template.fill(quoted)
        if sum(self.encoder.lengths(query)) > self.room // 2:
            query = self.template.fill([part[: self._fitting(part, share)] for part in quoted])
        if sum(self.encoder.lengths(query)) >= self.room:
            raise ValueError(
                f"A query of {len(arguments)} arguments does not fit the encoder's "
                f"{self.room + 3} word pieces. Ask with fewer arguments."
            )
        return _Input(query, words)

    def _parts(self, given: _Input) -> Iterator[Range]:
        room = self.room - sum(self.encoder.lengths(given.query))
        start = end = 0
        while end < len(given.context):
            end = start + self._fitting(given.context[start : start + room], room)
            yield start, end
            start = (start + end + 1) // 2

    def _fitting(self, words: list[str], pieces: int) -> int:
        """How many of the words fit, and at least one."""
        return max(sum(total <= pieces for total in accumulate(self.encoder.lengths(words))), 1)

    def _batches(self, inputs: Sequence[_Input]) -> list[list[int]]:
        lengths = [sum(self.encoder.lengths(query + context)) for query, context in inputs]
        return list(by_length(lengths, budget=scaled(_PASS_PIECES, self.device)))


def slots_by_place(arguments: Sequence[Range], spans: Sequence[Range]) -> Slots:
    """The paper has no slots, so a span goes after as many arguments as the text has before it."""
    slots: list[list[Range]] = [[] for _ in arguments]
    for span in spans:
        slots[max(sum(end <= span[0] for _, end in arguments) - 1, 0)].append(span)
    return tuple(map(tuple, slots))


def _means(values: Tensor, groups: list[int], size: int) -> Tensor:
    index = torch.tensor(groups, device=values.device)
    totals = values.new_zeros(size, values.shape[1]).index_add(0, index, values)
    return totals / index.bincount(minlength=size).clamp(min=1)[:, None]
