"""PDF: the lines of text on each page, in the order that they are drawn."""

import io
import logging
import math
import warnings
from collections.abc import Iterator
from typing import Any

from ..extras import needs_extra
from ..pieces import Document
from .layout import Glyph, Line, lines_of, paragraphs
from .prose import OMITTED, prose
from .source import Source, parsing

with needs_extra("pdf", "pdfminer.six"):
    from pdfminer.ascii85 import ascii85decode
    from pdfminer.pdfdevice import PDFTextDevice
    from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
    from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage
    from pdfminer.pdfparser import PDFParser
    from pdfminer.pdftypes import (
        LITERALS_ASCII85_DECODE,
        LITERALS_FLATE_DECODE,
        PDFObjectNotFound,
        PDFStream,
    )
    from pdfminer.psparser import LIT

MAX_MEGABYTES = 200
MAX_UNPACKED_MEGABYTES = 500

_KIND = "a PDF"

# Without a handler, Python prints pdfminer's remarks on every flaw that it reads past.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_pdf(source: Source) -> Iterator[Document]:
    data = source.read_bytes(MAX_MEGABYTES)
    with parsing(_KIND):
        document = _open(data)
    if document is None:
        raise ValueError("is encrypted. Save a copy with no password.")
    damaged = source.check_deflated(_streams(document), MAX_UNPACKED_MEGABYTES)
    device = _Pages(PDFResourceManager())
    with parsing(_KIND):
        for page in PDFPage.create_pages(document):
            PDFPageInterpreter(device.rsrcmgr, device).process_page(page)
        text = prose(paragraphs(device.pages))
    if device.unknown > device.known:
        raise ValueError("has fonts that do not say which letters they draw. Run OCR on it first.")
    if damaged and not device.known:
        raise ValueError("is damaged: its pages cannot be unpacked.")
    if not device.known:
        raise ValueError("has no text. If it is a scan, run OCR on it first.")
    if damaged:
        warnings.warn(f"{source.name}: parts are damaged, so text may be missing", stacklevel=2)
    if device.scans:
        message = f"{source.name}: pages with pictures but no text: {device.scans:,}"
        warnings.warn(message, stacklevel=2)
    return source.whole(text)


def _open(data: bytes) -> PDFDocument | None:
    """None if it takes a password to read."""
    try:
        return PDFDocument(PDFParser(io.BytesIO(data)))
    except PDFEncryptionError:
        return None


def _streams(document: PDFDocument) -> Iterator[bytes]:
    """The deflated data that reading the text may unpack, which is all but the pictures."""
    with parsing(_KIND):
        for number in {number for table in document.xrefs for number in table.get_objids()}:
            try:
                stream = document.getobj(number)
            except PDFObjectNotFound:
                continue
            if isinstance(stream, PDFStream) and stream.get("Subtype") is not LIT("Image"):
                data = stream.get_rawdata() or b""
                if stream.decipher:
                    data = stream.decipher(number, stream.genno or 0, data, stream.attrs)
                filters = [name for name, _ in stream.get_filters()]
                if filters and filters[0] in LITERALS_ASCII85_DECODE:
                    data, filters = ascii85decode(data), filters[1:]
                if filters and filters[0] in LITERALS_FLATE_DECODE:
                    yield data


class _Pages(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.pages: list[list[Line]] = []
        self.known = self.unknown = self.scans = 0

    def begin_page(self, *_: Any) -> None:  # type: ignore[override]
        self.glyphs: list[Glyph] = []
        self.has_picture = False

    def end_page(self, page: PDFPage) -> None:
        self.pages.append(lines_of(self.glyphs))
        self.scans += self.has_picture and not self.glyphs

    def render_image(self, name: str, stream: PDFStream) -> None:
        self.has_picture = True

    def render_char(  # type: ignore[override]
        self,
        matrix: tuple[float, ...],
        font: PDFFont,
        size: float,
        scaling: float,
        rise: float,
        code: int,
        *_: Any,
    ) -> float:
        try:
            text = font.to_unichr(code)
            self.known += not text.isspace()
        except PDFUnicodeNotDefined:
            text = OMITTED
            self.unknown += 1
        advance = font.char_width(code) * size * scaling
        a, b, c, d, x, y = matrix
        # Positions are measured along and across the writing, so that a turned page reads alike.
        if stretch := math.hypot(a, b):
            left, baseline = (x * a + y * b) / stretch, (y * a - x * b) / stretch
            height = math.hypot(c, d)
            self.glyphs.append(
                Glyph(
                    text=text,
                    left=left,
                    right=left + advance * stretch,
                    baseline=baseline + rise * height,
                    size=abs(size) * height,
                    font=str(font.fontname),
                )
            )
        return advance
