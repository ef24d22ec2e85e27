"""Word documents, with tracked changes accepted."""

import io
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from ..extras import needs_extra
from ..pieces import Document
from .html import html_text
from .prose import is_code_font
from .source import Source, parsing

with needs_extra("docx", "mammoth"):
    import mammoth
    from mammoth import transforms

MAX_MEGABYTES = 200
MAX_UNPACKED_MEGABYTES = 30  # Parsing takes some sixty times as much memory.

_KIND = "a DOCX file"
_COMPOUND_FILE = bytes.fromhex("d0cf11e0")  # Word wraps an encrypted document in one.
_UNREAD_FOLDERS = ("/media/", "/embeddings/", "/fonts/")
_CODE_STYLE = "Verbatim Char"
# The styles that Word, LibreOffice and pandoc give to code and to a table of contents.
_STYLE_MAP = f"""
p[style-name='HTML Preformatted'] => pre
p[style-name='Preformatted Text'] => pre
p[style-name='Source Code'] => pre
p[style-name='macro'] => pre
p[style-name^='Code'] => pre
p[style-name^='toc '] => !
r[style-name='{_CODE_STYLE}'] => code
r[style-name='HTML Code'] => code
r[style-name='Source Text'] => code
r[style-name^='Code'] => code
"""


def read_docx(source: Source) -> Iterator[Document]:
    data = source.read_bytes(MAX_MEGABYTES)
    if data.startswith(_COMPOUND_FILE):
        raise ValueError("is encrypted, or is an old .doc file. Save it as DOCX with no password.")
    with parsing(_KIND):
        members = ZipFile(io.BytesIO(data)).infolist()
    size = sum(m.file_size for m in members if not any(f in m.filename for f in _UNREAD_FOLDERS))
    source.check_size(size, MAX_UNPACKED_MEGABYTES, "unpacks to")
    with parsing(_KIND):
        html = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map=_STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
            transform_document=_mark_code,
        ).value
    if not (text := html_text(html)) and any("/media/" in m.filename for m in members):
        raise ValueError("holds pictures but no text. Run OCR on it first.")
    return source.whole(text)


def _mark_code(document: Any) -> Any:
    """Most people mark code by choosing a typewriter font, unless they write everything in one."""
    runs = transforms.get_descendants_of_type(document, mammoth.documents.Run)
    if all(is_code_font(run.font) for run in runs if run.children):
        return document
    return transforms.run(
        lambda run: run.copy(style_name=_CODE_STYLE) if is_code_font(run.font) else run
    )(document)
