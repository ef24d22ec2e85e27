"""Undoing the Penn Treebank's escapes, which several corpora keep and no user writes."""

import re

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PLAIN = BRACKETS | {"``": '"', "''": '"', "\\/": "/"}
_ESCAPE = re.compile("|".join(map(re.escape, _PLAIN)))


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _PLAIN[match[0]], text)


def unescaped_offset(text: str, offset: int) -> int:
    return len(unescape(text[:offset]))
