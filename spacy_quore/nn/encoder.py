"""A Hugging Face encoder that gives one vector for each word."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights

from .batching import pad
from .pieces import PieceReader
from .weights import load


class WordEncoder(PieceReader):
    """Averages each word's pieces. Letter case is an input of its own, since it marks the edges
    of names and the best small encoders are uncased."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with no_init_weights():  # Stored or pretrained ones always follow.
            self.transformer = AutoModel.from_config(AutoConfig.for_model(**settings["config"]))
        self.transformer.pooler = None
        # Words that training never saw then stay in the same space as those that it did.
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.width: int = self.transformer.config.hidden_size
        self.case = nn.Embedding(3, self.transformer.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.case.weight)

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

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """(sentences, words, width), zero where padded."""
        return self.read(sentences, queries=[()] * len(sentences), room=self.room)[0]

    def read(
        self, sentences: Sequence[Sequence[str]], *, queries: Sequence[Sequence[str]], room: int
    ) -> tuple[Tensor, Tensor]:
        """The words' vectors and each sentence's summary, with its query as a first segment.

        room: the most pieces for a sentence and its query together.
        """
        rows = [self.pieces(*pair, room) for pair in zip(sentences, queries, strict=True)]
        pieces = pad([row.ids for row in rows], value=self.special["pad"], device=self.device)
        owners = pad([row.owners for row in rows], value=-2, device=self.device)
        cases = pad([row.cases for row in rows], value=0, device=self.device)
        if self.training and self.masking:
            hidden = (torch.rand(pieces.shape, device=self.device) < self.masking) & (owners >= 0)
            pieces = pieces.masked_fill(hidden, self.special["mask"])
        inputs = {"attention_mask": owners > -2}
        if any(queries) and getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = ((owners >= 0).cumsum(dim=1) > 0).long()
        words = torch.arange(max(map(len, sentences)), device=self.device)
        return self.encode(pieces, owners, cases, words, **inputs)

    def encode(
        self, pieces: Tensor, owners: Tensor, cases: Tensor, words: Tensor, **inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """pieces, owners, cases: (sentences, pieces); words: the positions to give vectors for."""
        embedded = self.transformer.get_input_embeddings()(pieces) + self.case(cases)
        states = self.transformer(inputs_embeds=embedded, **inputs)[0].float()
        membership = (owners[:, None, :] == words[None, :, None]).float()
        shares = membership / membership.sum(dim=2, keepdim=True).clamp(min=1)
        return (shares @ states).float(), states[:, 0]
