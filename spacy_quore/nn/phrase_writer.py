"""A small decoder that writes a relation's words, and can copy them from the sentence."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .batching import pad
from .spans import IMPOSSIBLE

MAX_PHRASE_WORDS = 8
_END, _COPIED = range(2)


class PhraseWriter(nn.Module):
    """A GRU with one softmax over its vocabulary and the sentence's words together.

    Its methods take each argument pair's vector (pairs, width), the states of its sentence
    (pairs, words, width), their mask (pairs, words) and the sentence's words.
    """

    def __init__(self, vocabulary: Sequence[str], width: int, dropout: float) -> None:
        super().__init__()
        self.vocabulary = ["", "", *vocabulary]
        self.ids = {word: index for index, word in enumerate(self.vocabulary) if word}
        self.embed = nn.Embedding(len(self.vocabulary), width)
        self.cell = nn.GRUCell(2 * width, width)
        self.attend = nn.Linear(width, width)
        self.combine = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Dropout(dropout))
        self.generate = nn.Linear(width, len(self.vocabulary))
        self.point = nn.Linear(width, width)

    @torch.no_grad()
    def add_words(self, words: Sequence[str]) -> None:
        """A new word starts out unlikely, with random vectors: in a short training run the
        layers before them can learn to point their way, but they themselves hardly move."""
        self.ids |= {word: index for index, word in enumerate(words, len(self.vocabulary))}
        self.vocabulary += words
        embed, generate = self.embed, self.generate
        for layer in (embed, generate):
            rows = layer.weight.new_empty(len(words), layer.weight.shape[1]).normal_()
            rows = nn.functional.normalize(rows) * layer.weight.norm(dim=1).max()
            layer.weight = nn.Parameter(torch.cat([layer.weight, rows]))
        biases = generate.bias.min().expand(len(words))
        generate.bias = nn.Parameter(torch.cat([generate.bias, biases]))
        embed.num_embeddings = generate.out_features = len(self.vocabulary)

    def loss(
        self,
        pairs: Tensor,
        states: Tensor,
        mask: Tensor,
        sentences: Sequence[Sequence[str]],
        phrases: Sequence[str],
    ) -> Tensor:
        """Sums over the ways to write a word; one that there is no way to write is skipped."""
        ids = dict(self.ids)  # Extended by the words that can only be copied.

        def number(words: Sequence[str]) -> list[int]:
            return [ids.setdefault(word.lower(), len(ids) + 2) for word in words]

        device = states.device
        gold = pad([[*number(phrase.split()), _END] for phrase in phrases], value=-1, device=device)
        known = torch.arange(len(self.vocabulary), device=device).expand(len(phrases), -1)
        copies = pad([number(words) for words in sentences], value=-2, device=device)
        options = torch.cat([known, copies], dim=1)
        states, mask = states[:, : copies.shape[1]], mask[:, : copies.shape[1]]
        loss = pairs.new_zeros((), dtype=torch.float32)
        hidden, previous = pairs.float(), torch.full_like(gold[:, 0], _END)
        for word in gold.unbind(1):
            scores, hidden = self._step(previous, hidden, pairs, states, mask)
            right = options == word[:, None]
            loss -= (scores.masked_fill(~right, IMPOSSIBLE).logsumexp(1) * right.any(dim=1)).sum()
            previous = word.masked_fill((word < 0) | (word >= len(self.vocabulary)), _COPIED)
        return loss

    def write(
        self, pairs: Tensor, states: Tensor, mask: Tensor, sentences: Sequence[Sequence[str]]
    ) -> list[tuple[str, float]]:
        """Each pair's phrase, in lower case, with its probability: 0 if it found no end."""
        size = len(self.vocabulary)
        # Copying a word of the vocabulary is the same as generating it.
        rows = [
            [self.ids.get(word.lower(), size + position) for position, word in enumerate(words)]
            + [_COPIED] * (states.shape[1] - len(words))
            for words in sentences
        ]
        known = torch.arange(size, device=states.device).expand(len(rows), -1)
        options = torch.cat([known, known.new_tensor(rows)], dim=1)
        hidden, previous = pairs.float(), known[:, _END]
        ended = torch.zeros_like(previous, dtype=torch.bool)
        probabilities = torch.ones(len(rows), device=states.device)
        characters = known.new_tensor(
            [index for word, index in self.ids.items() if len(word) == 1 and not word.isascii()]
        )
        steps: list[Tensor] = []
        while len(steps) <= MAX_PHRASE_WORDS and not ended.all():
            scores, hidden = self._step(previous, hidden, pairs, states, mask)
            merged = torch.zeros_like(scores).scatter_add_(1, options, scores.exp())
            if steps:
                # No word comes twice in a row, though a character can, as in 哥哥.
                repeats = steps[-1].masked_fill(torch.isin(steps[-1], characters), _COPIED)
                merged.scatter_(1, repeats[:, None], 0)
            probability, word = merged.max(dim=1)
            probabilities *= probability.masked_fill(ended, 1)
            ended |= word == _END
            steps.append(word.masked_fill(ended, _END))
            previous = word.masked_fill(word >= size, _COPIED)
        phrases = [
            " ".join(self.vocabulary[i] if i < size else words[i - size].lower() for i in written)
            for written, words in zip(torch.stack(steps, dim=1).tolist(), sentences, strict=True)
        ]
        return list(zip(map(str.strip, phrases), (probabilities * ended).tolist(), strict=True))

    def _step(
        self, previous: Tensor, hidden: Tensor, pairs: Tensor, states: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Log probabilities (pairs, vocabulary + words), and the new hidden state."""

        def match(vector: Tensor) -> Tensor:
            scores = (states @ vector[..., None])[..., 0].float() * states.shape[2] ** -0.5
            return scores.masked_fill(~mask, IMPOSSIBLE)

        hidden = self.cell(torch.cat([self.embed(previous), pairs.float()], dim=1), hidden).float()
        context = (match(self.attend(hidden)).softmax(dim=1)[:, None] @ states)[:, 0]
        output = self.combine(torch.cat([hidden, context], dim=1))
        scores = torch.cat([self.generate(output).float(), match(self.point(output))], dim=1)
        return scores.log_softmax(dim=1), hidden
