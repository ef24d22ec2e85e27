"""A view for notebooks: each sentence with its tuples under it, in HTML that needs no script."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from spacy.tokens import Span

from ... import storage
from ...relation import Relation
from ..exports import Docs, as_results
from .assets import read_assets
from .passages import Passage, Run, kinds, passages, reading

# Without these classes a notebook typesets whatever lies between two dollar signs.
_ROOT = '<div class="quore quore-rendering tex2jax_ignore mathjax_ignore">'
_POINTED_AT = ".quore-rendering .q-passage:has(.q-tuple:nth-child({}):is(:hover, :focus))"


@dataclass(frozen=True, repr=False)
class Rendering:
    """A notebook shows it; `str()` gives the HTML, a fragment with its own styles."""

    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __str__(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "<Rendering: show it in a notebook, or take its HTML with str()>"


def render(
    docs: Docs | Span, *, limit: int | None = 500, extension: str = storage.DEFAULT_EXTENSION
) -> Rendering:
    """Show a Doc or Span, or any number of Docs, (Doc, id) pairs or Results.

    limit: Stop after the sentence that reaches this many tuples, and say how many are left.
    """
    if isinstance(docs, Span):
        docs = docs.as_doc(copy_user_data=True)
    results = list(as_results(docs, extension))
    total = sum(len(result.relations) for result in results)
    blocks, shown, longest = [], 0, 0
    for result in results:
        text = result.doc.text
        for passage in passages(result):
            if limit is not None and limit <= shown < total:
                break
            if len(results) > 1 and not (result.start_char or passage.start):
                blocks.append(f'<div class="q-document">{escape(result.document)}</div>')
            blocks.append(_passage(passage, text, result.doc.lang_))
            shown += len(passage.relations)
            longest = max(longest, len(passage.relations))
    blocks.append(_note(shown, total))
    styles = read_assets("tuples.css", "rendering.css") + "".join(_pointing_styles(longest))
    html = f"{_ROOT}<style>{styles}</style>{''.join(blocks)}</div>"
    return Rendering(html.encode(errors="backslashreplace").decode())


def _passage(passage: Passage, text: str, language: str) -> str:
    words = "".join(_run(run, passage.relations) for run in passage.runs(text))
    if not words.strip():
        return ""
    tuples = "".join(map(_tuple, passage.relations))
    return (
        f'<div class="q-passage" lang="{escape(language)}"><div class="q-text" dir="auto">{words}'
        f"</div>{tuples and f'<ul>{tuples}</ul>'}</div>"
    )


def _run(run: Run, relations: list[Relation]) -> str:
    if not run.marks:
        return escape(run.text)
    first = run.marks[0]
    memberships = (f"{role}-{number}" for number, role in run.marks)
    classes = _classes(first.role, *kinds(relations[first.number]), *memberships)
    return f'<mark class="{classes}">{escape(run.text)}</mark>'


def _tuple(relation: Relation) -> str:
    """Tags and words carry the meaning too, for viewers that strip styles."""
    found = kinds(relation)
    fields = []
    for role, words in reading(relation):
        tag = "mark" if role == "argument" else "i" if relation.implicit else "b"
        fields.append(f'<{tag} class="{_classes(role, *found)}">{escape(words)}</{tag}>')
    for kind, words in found.items():
        fields.append(f'<code class="{_classes("badge", kind)}">{escape(words)}</code>')
    return (
        f'<li class="{_classes("tuple", *found)}" tabindex="0">{" ".join(fields)} '
        f'<small class="q-score">{relation.score:.2f}</small></li>'
    )


def _note(shown: int, total: int) -> str:
    if shown < total:
        words = f"Stopped at {shown:,} of {total:,} tuples. Pass limit=None to see everything."
    else:
        words = "" if total else "No relations."
    return words and f'<div class="q-note">{words}</div>'


def _pointing_styles(count: int) -> Iterator[str]:
    """Under the pointer or the keyboard's focus, a tuple lights its own words alone."""
    for number in range(count):
        passage = _POINTED_AT.format(number + 1)
        yield f"{passage} .q-argument-{number} {{ --fill: 24%; --tint: var(--argument) }}"
        yield f"{passage} :is(.q-relation-{number}, .q-source-{number}) {{ --fill: 30% }}"


def _classes(*names: str) -> str:
    return " ".join(f"q-{name}" for name in names)
