"""PropBank's verbs on the English Web Treebank, as tuples in LSOIE's style."""

import re
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ...queries import Context
from ..files import expecting
from .contexts import AUXILIARIES, VerbTuple, in_lsoie_style, to_contexts
from .placing import Words

# The roles that QA-SRL's questions ask for: who, what, when, where, why, how and how much.
_ASKED = re.compile(r"ARG[0-5A].*|ARGM-(TMP|LOC|DIR|GOL|CAU|PRP|PNC|MNR|COM|EXT)")
_BE_OR_AUXILIARY = re.compile(r"be\..*|have\.01|do\.01|get\.03")
_TAG, _ROLESET, _ROLES = 4, 7, 8  # Columns.


def read_propbank(roles: Path, treebank: Path, dropped: Counter[str]) -> Iterator[Context]:
    """Read the train and dev documents.

    roles: An archive of PropBank's `.gold_skel` files, which hold no words.
    treebank: An archive of UD English EWT's `not-to-release` folder, which holds them.
    """
    with expecting("an archive of UD English EWT", treebank):
        documents = _files(treebank)
        names = f"{documents['files.train']} {documents['files.dev']}".split()
        words = {PurePosixPath(name).stem: documents[PurePosixPath(name).name] for name in names}
    with expecting("an archive of PropBank's .gold_skel files", roles):
        outcomes = (
            outcome
            for name, skeleton in sorted(_files(roles).items())
            if (document := words.get(name.removesuffix(".gold_skel")))
            for outcome in _document_tuples(skeleton, document)
        )
        yield from to_contexts(outcomes, "propbank", dropped)


def _files(path: Path) -> dict[str, str]:
    with tarfile.open(path) as archive:
        return {
            PurePosixPath(member.name).name: file.read().decode()
            for member in archive
            if (file := archive.extractfile(member))
        }


def _document_tuples(skeleton: str, conllu: str) -> Iterator[VerbTuple | str]:
    sentences = [
        re.findall(r"^\d+\t([^\t]+)", block, flags=re.MULTILINE)
        for block in conllu.strip().split("\n\n")
    ]
    for block in skeleton.strip().split("\n\n"):
        rows = [line.split() for line in block.splitlines()]
        number = int(rows[0][1])
        words = sentences[number] if number < len(sentences) else []
        predicates = [index for index, row in enumerate(rows) if row[_ROLESET] != "-"]
        for column, verb in enumerate(predicates, start=_ROLES):
            if len(words) != len(rows):
                yield "the treebank has other words"
            elif not rows[verb][_TAG].startswith("VB"):
                yield "the predicate is not a verb"
            elif _BE_OR_AUXILIARY.fullmatch(rows[verb][_ROLESET]):
                yield "the verb is be or an auxiliary"
            else:
                start = verb - (verb > 0 and words[verb - 1] in AUXILIARIES)
                arguments = _arguments([row[column] for row in rows])
                yield in_lsoie_style(words, (start, verb + 1), arguments)


def _arguments(brackets: list[str]) -> Iterator[Words]:
    role, start = "", 0
    for index, bracket in enumerate(brackets):
        if bracket.startswith("("):
            role, start = bracket.strip("(*)"), index
        if bracket.endswith(")") and _ASKED.fullmatch(role):
            yield start, index + 1
