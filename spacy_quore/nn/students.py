"""Small encoders cut from pretrained ones."""

import string
import unicodedata
from collections.abc import Iterable

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from .encoder import WordEncoder


def shallower(encoder: WordEncoder, layers: int) -> WordEncoder:
    """With only the first layers."""
    config = encoder.settings["config"]
    if not 0 < layers <= (depth := encoder.transformer.config.num_hidden_layers):
        raise ValueError(f"The encoder has {depth} layers, so it cannot be cut to {layers}.")
    student = WordEncoder(**encoder.settings | {"config": config | {"num_hidden_layers": layers}})
    student.load_state_dict(encoder.state_dict(), strict=False)
    return student


def for_characters(
    encoder: WordEncoder, characters: Iterable[str], aliases: dict[str, str]
) -> WordEncoder:
    """With one piece for each character and no others, which sheds most of a multilingual model.

    aliases: characters to read as others.
    """
    text = unicodedata.normalize("NFKC", "".join(characters) + string.printable)
    kept = sorted({aliases.get(character, character) for character in "".join(text.split())})
    special = {role: index for index, role in enumerate(encoder.special)}
    vocabulary = {piece: i for i, piece in enumerate([*(f"[{role}]" for role in special), *kept])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], unk_token="[unk]"))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    config = {"vocab_size": len(vocabulary), "pad_token_id": special["pad"]}
    student = WordEncoder(
        config=encoder.settings["config"] | config,
        tokenizer=tokenizer.to_str(),
        special=special,
        masking=encoder.masking,
        aliases=aliases,
    )
    old = encoder.transformer.get_input_embeddings()
    rows = [
        encoder.tokenizer.token_to_id(character) or encoder.special["unk"] for character in kept
    ]
    old.weight = torch.nn.Parameter(old.weight[[*encoder.special.values(), *rows]])
    student.load_state_dict(encoder.state_dict())
    return student
