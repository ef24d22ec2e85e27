"""HTML, which Markdown and DOCX are also turned into."""

import re
from collections.abc import Callable, Iterator, Mapping

from lxml import etree
from w3lib.encoding import html_body_declared_encoding

from ..pieces import Document
from .prose import OMITTED, inline_code, prose, superscript
from .source import Source

MAX_MEGABYTES = 100

_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6]|header|hgroup|hr|legend|li|main|menu|nav|[ou]l|p|pre"
    "|section|summary|table|t[dhr]"
)
_NOT_PROSE = re.compile(
    "audio|button|canvas|datalist|del|iframe|listing|nav|noembed|noframes|noscript|object|pre"
    "|r[pt]|s|script|select|strike|style|svg|template|textarea|title|video|xml|xmp"
)
_CODE = frozenset({"code", "kbd", "samp", "tt"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BREAK = "\u2029"  # The paragraph separator.
_LINE_BREAK = "\u2028"
_BLOCK_END = re.compile(rf"{_BREAK}|{_LINE_BREAK}\s*{_LINE_BREAK}")

Attributes = Mapping[str, str]


def read_html(source: Source) -> Iterator[Document]:
    data = source.read_bytes(MAX_MEGABYTES)
    return source.whole(html_text(source.decode(data, html_body_declared_encoding(data))))


def html_text(html: str) -> str:
    """The prose that a browser would show."""
    parser = etree.HTMLParser(target=_Text(), huge_tree=True)
    parser.feed(html or " ")
    blocks = _BLOCK_END.split(parser.close())
    return prose(block.replace(_LINE_BREAK, "\n") for block in blocks)


class _Text:
    """A parser target: it builds no tree, so no depth of unclosed tags loses text."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        # For each open element, where its text starts and what becomes of that text.
        self.open: list[tuple[int, Callable[[str], str] | None]] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        self._end_block(tag)
        self.open.append((len(self.parts), _treatment(tag, attributes)))

    def data(self, text: str) -> None:
        self.parts.append(text)

    def end(self, tag: str) -> None:
        start, treat = self.open.pop()
        if treat:
            self.parts[start:] = [treat("".join(self.parts[start:]))]
        self._end_block(tag)

    def close(self) -> str:
        return "".join(self.parts)

    def _end_block(self, tag: str) -> None:
        if _BLOCKS.fullmatch(tag):
            self.parts.append(_BREAK)


def _treatment(tag: str, attributes: Attributes) -> Callable[[str], str] | None:
    if tag in ("html", "body"):  # Some pages stay hidden until a script has run.
        return None
    if (
        _NOT_PROSE.fullmatch(tag)
        or "hidden" in attributes
        or _HIDDEN_STYLE.search(attributes.get("style", ""))
        or attributes.get("role") == "navigation"
    ):
        return lambda _: ""
    if tag == "math" or (tag in ("span", "div") and "math" in attributes.get("class", "").split()):
        return lambda _: OMITTED
    if tag == "br":
        return lambda _: _LINE_BREAK
    if tag in _CODE:
        return inline_code
    if tag == "sup":
        return lambda text: "" if re.fullmatch(r"\s*(\[[^]]*\]\s*)+", text) else superscript(text)
    if tag == "a" and "#" in attributes.get("href", ""):
        return _without_mark
    return None


def _without_mark(link: str) -> str:
    """Footnote marks, and the signs that link to a heading or back from a note, are not words."""
    return "" if re.fullmatch(r"\s*(\[\d+(:\d+)?\]|[¶#§🔗↩↑^]\ufe0e?)\s*", link) else link
