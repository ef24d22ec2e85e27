"""The plain text that every marked-up format is brought to."""

import re
import string
import unicodedata
from collections.abc import Iterable

# Stands for code or a formula, so that the sentence around it still reads as a sentence.
OMITTED = "▯"

_WIDE = r"[\u2e80-\ua4cf\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]"
# Chinese puts no space between words, so a line break beside a character is not one either.
_WIDE_LINE_BREAK = re.compile(rf"(?<={_WIDE})[ \t]*\n\s*|(?<=\S)[ \t]*\n\s*(?={_WIDE})")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NAME = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_CODE_FONT = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|code\b"
    r"|codepro|cm[si]?l?tt|sftt|txtt",
    re.IGNORECASE,
)
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def prose(blocks: Iterable[str]) -> str:
    """Each block on one line, and between blocks a blank line, which ends a sentence."""
    lines = map(_one_line, blocks)
    return "\n\n".join(line for line in lines if any(map(str.isalnum, line)))


def inline_code(code: str) -> str:
    """A bare name in code type, such as `pip` or `setup.py`, is a word of its sentence."""
    bare = code.strip(string.whitespace + "\"'")
    return code if not bare or _NAME.fullmatch(bare) else code.replace(bare, OMITTED)


def is_code_font(name: str | None) -> bool:
    return bool(name and _CODE_FONT.search(name))


def superscript(text: str) -> str:
    """Ten cubed must not read as 103."""
    return text.translate(_SUPERSCRIPTS)


def _one_line(block: str) -> str:
    block = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), block)
    return " ".join(_WIDE_LINE_BREAK.sub("", _INVISIBLE.sub("", block)).split())
