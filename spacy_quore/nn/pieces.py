"""Words as an encoder's pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from .weights import Network

_PLAIN_QUOTES = dict(zip("‘’`“”", "'''\"\"", strict=True))
_MAX_PIECES = 512
_REMEMBERED_WORDS = 100_000


class Pieces(NamedTuple):
    ids: list[int]
    owners: list[int]  # Each piece's word, or -1.
    cases: list[int]  # That word's letter case.


class PieceReader(Network):
    """The part of an encoder that has no weights."""

    def __init__(
        self,
        *,
        config: dict[str, Any],
        tokenizer: str,
        special: dict[str, int],
        masking: float,
        aliases: dict[str, str] | None = None,
    ) -> None:
        """masking: the share of pieces that training hides.
        aliases: characters to read as others.
        """
        super().__init__(
            config=config, tokenizer=tokenizer, special=special, masking=masking, aliases=aliases
        )
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.special, self.masking = special, masking
        # RoBERTa reserves two positions, and every encoder adds two pieces.
        self.room = min(config.get("max_position_embeddings", _MAX_PIECES) - 2, _MAX_PIECES) - 2
        self._spelling = str.maketrans(_PLAIN_QUOTES | (aliases or {}))
        self._known: dict[str, tuple[list[int], int]] = {}

    def lengths(self, words: Sequence[str]) -> list[int]:
        """Each word's number of pieces."""
        return [len(ids) for ids, _ in self._entries(words)]

    def pieces(self, words: Sequence[str], query: Sequence[str], room: int) -> Pieces:
        """With the query as a first segment. To fit the room, long words lose their ends."""
        asked = [piece for ids, _ in self._entries(query) for piece in ids]
        entries = self._entries(words)
        if sum(len(ids) for ids, _ in entries) > room - len(asked):
            entries = [(ids[: (room - len(asked)) // len(words)], case) for ids, case in entries]
        pieces = [self.special["cls"], *asked, *[self.special["sep"]] * bool(asked)]
        owners, cases = [-1] * len(pieces), [0] * len(pieces)
        for position, (ids, case) in enumerate(entries):
            pieces += ids
            owners += [position] * len(ids)
            cases += [case] * len(ids)
        return Pieces([*pieces, self.special["sep"]], [*owners, -1], [*cases, 0])

    def _entries(self, words: Sequence[str]) -> list[tuple[list[int], int]]:
        known = self._known.get
        return [known(word) or self._learn(word) for word in words]

    def _learn(self, word: str) -> tuple[list[int], int]:
        if len(self._known) >= _REMEMBERED_WORDS:
            self._known.clear()
        # Byte-level tokenizers need the space to know that a word starts.
        text = " " + word.translate(self._spelling)
        ids = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.special["unk"]]
        case = 2 if word.isupper() and len(word) > 1 else int(word[0].isupper())
        entry = self._known[word] = ids, case
        return entry
