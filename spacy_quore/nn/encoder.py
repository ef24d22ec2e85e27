"""A Hugging Face encoder that gives one vector for each word."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from .batching import pad
from .weights import Network, load

_PLAIN_QUOTES = dict(zip("‘’`“”", "'''\"\"", strict=True))
_MAX_PIECES = 512
_REMEMBERED_WORDS = 100_000


class WordEncoder(Network):
    """Averages each word's pieces. Letter case is an input of its own, since it marks the edges
    of names and the best small encoders are uncased."""

    def __init__(
        self,
        *,
        config: dict[str, Any],
        tokenizer: str,
        special: dict[str, int],
        masking: float,
        aliases: dict[str, str] | None = None,
    ) -> None:
        """aliases: characters to read as others."""
        super().__init__(
            config=config, tokenizer=tokenizer, special=special, masking=masking, aliases=aliases
        )
        self.transformer = AutoModel.from_config(AutoConfig.for_model(**config))
        self.transformer.pooler = None
        # Words that training never saw then stay in the same space as those that it did.
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.width: int = self.transformer.config.hidden_size
        # RoBERTa's first two positions are reserved.
        positions = self.transformer.config.max_position_embeddings
        self.room: int = min(positions - 2, _MAX_PIECES) - 2
        self.case = nn.Embedding(3, self.transformer.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.case.weight)
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.special = special
        self.masking = masking
        self._spelling = str.maketrans(_PLAIN_QUOTES | (aliases or {}))
        self._known: dict[str, tuple[list[int], int]] = {}

    @classmethod
    def pretrained(cls, name: str, *, masking: float) -> "WordEncoder":
        """name: a Hugging Face encoder, its folder, or a file that holds one of ours."""
        if Path(name).is_file():
            return cast(WordEncoder, load(cls, Path(name).read_bytes(), masking=masking))
        transformer = AutoModel.from_pretrained(name, dtype=torch.float32)
        transformer.pooler = None
        tokenizer = AutoTokenizer.from_pretrained(name)
        config = transformer.config.to_diff_dict()
        # Dropout inside attention rules out the fused kernel, and is slow on a CPU.
        config["attention_probs_dropout_prob"] = 0.0
        roles = ("cls", "sep", "pad", "unk", "mask")
        encoder = cls(
            config=config,
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            special={role: getattr(tokenizer, f"{role}_token_id") for role in roles},
            masking=masking,
        )
        encoder.transformer.load_state_dict(transformer.state_dict())
        return encoder

    def lengths(self, words: Sequence[str]) -> list[int]:
        """Each word's number of pieces."""
        return [len(self._read(word)[0]) for word in words]

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """(sentences, words, width), zero where padded."""
        return self.read(sentences, queries=[()] * len(sentences), room=self.room)[0]

    def read(
        self, sentences: Sequence[Sequence[str]], *, queries: Sequence[Sequence[str]], room: int
    ) -> tuple[Tensor, Tensor]:
        """The words' vectors and each sentence's summary, with its query as a first segment.

        room: the most pieces for a sentence and its query together.
        """
        rows = [self._pieces(*pair, room) for pair in zip(queries, sentences, strict=True)]
        piece_rows, owner_rows, case_rows = zip(*rows, strict=True)
        pieces = pad(piece_rows, value=self.special["pad"], device=self.device)
        owners = pad(owner_rows, value=-2, device=self.device)
        cases = pad(case_rows, value=0, device=self.device)
        if self.training and self.masking:
            hidden = (torch.rand(pieces.shape, device=self.device) < self.masking) & (owners >= 0)
            pieces = pieces.masked_fill(hidden, self.special["mask"])
        embedded = self.transformer.get_input_embeddings()(pieces) + self.case(cases)
        inputs = {
            "inputs_embeds": embedded.to(self.transformer.dtype),
            "attention_mask": owners > -2,
        }
        if any(queries) and getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = ((owners >= 0).cumsum(dim=1) > 0).long()
        states = self.transformer(**inputs)[0].float()
        words = torch.arange(max(map(len, sentences)), device=self.device)
        membership = (owners[:, None, :] == words[None, :, None]).float()
        shares = membership / membership.sum(dim=2, keepdim=True).clamp(min=1)
        return (shares @ states).float(), states[:, 0]

    def _pieces(
        self, query: Sequence[str], words: Sequence[str], room: int
    ) -> tuple[list[int], list[int], list[int]]:
        """For each piece: its id, its word's position (-1 for none) and that word's case."""
        asked = [piece for word in query for piece in self._read(word)[0]]
        entries = [self._read(word) for word in words]
        if sum(len(ids) for ids, _ in entries) > room - len(asked):
            entries = [(ids[: (room - len(asked)) // len(words)], case) for ids, case in entries]
        pieces = [self.special["cls"], *asked, *[self.special["sep"]] * bool(asked)]
        owners, cases = [-1] * len(pieces), [0] * len(pieces)
        for position, (ids, case) in enumerate(entries):
            pieces += ids
            owners += [position] * len(ids)
            cases += [case] * len(ids)
        return [*pieces, self.special["sep"]], [*owners, -1], [*cases, 0]

    def _read(self, word: str) -> tuple[list[int], int]:
        entry = self._known.get(word)
        if entry is None:
            if len(self._known) >= _REMEMBERED_WORDS:
                self._known.clear()
            # Byte-level tokenizers need the space to know that a word starts.
            text = " " + word.translate(self._spelling)
            ids = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.special["unk"]]
            case = 2 if word.isupper() and len(word) > 1 else int(word[0].isupper())
            entry = self._known[word] = ids, case
        return entry
