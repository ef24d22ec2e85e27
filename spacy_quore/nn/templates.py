"""QuORE's five ways of writing arguments as a query."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

TemplateName = Literal["qm", "none", "comma", "english", "chinese"]


class Template(NamedTuple):
    """Each part is words parted by spaces."""

    between: str = ""
    before_last: str = ""
    opening: str = ""
    closing: str = ""

    def fill(self, arguments: Sequence[Sequence[str]]) -> list[str]:
        words = self.opening.split()
        for position, argument in enumerate(arguments):
            if position:
                words += self.between.split()
            if position == len(arguments) - 1:
                words += self.before_last.split()
            words += ['"', *argument, '"']
        return words + self.closing.split()


TEMPLATES: dict[TemplateName, Template] = {
    "qm": Template("?"),
    "none": Template(),
    "comma": Template(","),
    "english": Template(",", "and", "What is the relation among", "?"),
    "chinese": Template(",", closing="之 间 的 关 系 是 ?"),
}
