"""Chinese is read by character, whatever the Doc's tokens are."""

import re
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

_IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_WIDE = _IDEOGRAPHS + "\u3000-\u30ff\uff00-\uffef"  # With their punctuation, and full-width forms.
_HAN = re.compile(f"[{_IDEOGRAPHS}]")
_NEEDLESS_SPACE = re.compile(f"(?<=[{_WIDE}]) | (?=[{_WIDE}])")

# The latest batch's copies, so that pipes which share an encoder also share their Docs.
_latest: WeakKeyDictionary[Doc, tuple[bytes, Doc]] = WeakKeyDictionary()


class CharacterSpan(Span):
    """Starts or ends inside a token. It has the whole tokens, but its own text and offsets."""

    @property
    def text(self) -> str:
        first = self[0].idx
        return self.doc[self.start : self.end].text[self.start_char - first : self.end_char - first]


def is_chinese(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def chinese_share(text: str) -> float:
    """Of the text's letters."""
    return 0.0 if text.isascii() else len(_HAN.findall(text)) / max(sum(map(str.isalpha, text)), 1)


def split(*texts: str) -> list[list[str]]:
    """Each text's words or, if any is Chinese, its characters."""
    if any(map(is_chinese, texts)):
        return [list("".join(text.split())) for text in texts]
    return [text.split() for text in texts]


def unspaced(text: str) -> str:
    return _NEEDLESS_SPACE.sub("", text)


def span_at(doc: Doc, start: int, end: int) -> Span | None:
    """The Span of these characters. It grows to whole tokens, unless they are Chinese: segmenters
    disagree on words, and a relation must not depend on them."""
    span = doc.char_span(start, end, alignment_mode="expand")
    if (
        span is None
        or (span.start_char, span.end_char) == (start, end)
        or not is_chinese(span.text)
    ):
        return span
    exact = CharacterSpan(doc, span.start, span.end)
    exact.start_char = max(start, span.start_char)  # type: ignore[misc]
    exact.end_char = min(end, span.end_char)  # type: ignore[misc]
    return exact


def moved(span: Span, doc: Doc) -> Span:
    """The same characters in another Doc with the same text."""
    if span.doc is doc:
        return span
    return span_at(doc, span.start_char, span.end_char) or doc[:0]


def by_character(docs: list[Doc]) -> list[Doc]:
    """For each Doc, one with the same text and sentences and a token for each character."""
    copies = {}
    for doc in filter(has_words, docs):
        key, known = doc.to_array(["ORTH", "SPACY", "SENT_START"]).tobytes(), _latest.get(doc)
        copies[doc] = known if known and known[0] == key else (key, _copy(doc))
        copies[doc][1].user_data = doc.user_data  # Relations are stored by character.
    _latest.clear()
    _latest.update(copies)
    return [copies[doc][1] if doc in copies else doc for doc in docs]


def has_words(doc: Doc) -> bool:
    lengths, blank = doc.to_array(["LENGTH", "IS_SPACE"]).T
    return bool(((lengths > 1) & (blank == 0)).any())


def _copy(doc: Doc) -> Doc:
    words, spaces, starts = [], [], []
    for token in doc:
        parts = [token.text] if token.is_space else list(token.text)
        rest = [False] * (len(parts) - 1)
        words += parts
        spaces += [*rest, bool(token.whitespace_)]
        starts += [token.is_sent_start, *rest]
    return Doc(doc.vocab, words=words, spaces=spaces, sent_starts=starts)  # type: ignore[arg-type]
