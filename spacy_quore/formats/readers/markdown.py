"""Markdown: CommonMark, with the extensions of GitHub and of documentation sites."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from ..pieces import Document
from .html import html_text
from .prose import OMITTED
from .source import Source

MAX_MEGABYTES = 20

# What site generators add outside any Markdown grammar, and what is left of it.
_SITE_SYNTAX = [
    (re.compile(r"\A\+\+\+\n.*?\n\+\+\+$", re.DOTALL | re.MULTILINE), ""),  # TOML front matter.
    (re.compile(r"^[ \t]*:::.*", re.MULTILINE), ""),  # The fence of a note.
    (re.compile(r"(?<=>)[ \t]*\[![A-Za-z]+\]"), "\n>"),  # The label of an alert.
    (re.compile(r"\{#[\w-]+\}$", re.MULTILINE), ""),  # A heading's anchor.
    (re.compile(r"\[\[(?:[^][|\n]*\|)?([^][|\n]*)\]\](?!\()"), r"\1"),  # A wiki link.
    (re.compile(r"\{%[^{}\n]*%\}|\{\{[<%][^{}\n]*\}\}"), ""),  # A template's tag.
    (re.compile(r"\{\{[^{}\n]*\}\}"), OMITTED),  # A template's variable.
]

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": 100})
    .enable(["table", "strikethrough"])
    .use(admon_plugin)
    .use(attrs_plugin)
    .use(deflist_plugin)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False)  # "$5 and $6" is no formula.
    .use(footnote_plugin)
    .use(front_matter_plugin)
    .use(myst_role_plugin)
    .use(tasklists_plugin)
)


def read_markdown(source: Source) -> Iterator[Document]:
    markdown = source.decode(source.read_bytes(MAX_MEGABYTES))
    for pattern, replacement in _SITE_SYNTAX:
        markdown = pattern.sub(replacement, markdown)
    return source.whole(html_text(_PARSER.render(markdown)))
