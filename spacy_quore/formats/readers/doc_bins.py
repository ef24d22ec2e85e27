"""spaCy's DocBin files."""

from collections.abc import Iterator

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..pieces import Document
from ..results import DOCUMENT
from .source import Source, parsing

MAX_MEGABYTES = 200
MAX_UNPACKED_MEGABYTES = 1000

_KIND = "a spaCy DocBin"


def read_doc_bin(source: Source) -> Iterator[Document]:
    data = source.read_bytes(MAX_MEGABYTES)
    source.check_deflated([data], MAX_UNPACKED_MEGABYTES)
    with parsing(_KIND):
        docs = DocBin().from_bytes(data)
        for number, doc in enumerate(docs.get_docs(Vocab()), 1):
            source.share_used = number / len(docs)
            yield Document(str(doc.user_data.get(DOCUMENT, f"{source.name}:{number}")), doc)
