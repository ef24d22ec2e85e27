import os
import string

import pytest
import spacy
import torch
from spacy.tokens import Doc, Span, Token
from transformers import BertConfig, BertModel, BertTokenizer

os.environ["HF_HUB_OFFLINE"] = "1"  # For the processes that tests start.


@pytest.fixture(scope="session")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("quore_relation")
    return nlp


@pytest.fixture(scope="session")
def both():
    nlp = spacy.blank("en")
    nlp.add_pipe("quore_relation")
    nlp.add_pipe("implicit_tuple")
    return nlp


@pytest.fixture
def foreign_extension():
    Doc.set_extension("foreign", default="theirs")
    yield "foreign"
    for holder in (Doc, Span, Token):
        if holder.has_extension("foreign"):
            holder.remove_extension("foreign")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a one-layer random BERT that spells words out."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)
