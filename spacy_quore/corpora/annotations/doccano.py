"""doccano's export "JSONL(relation)"."""

from ..labelled import Row
from .labels import Labelled
from .offsets import Mark, Ruler


def read_doccano(example: Row) -> Labelled:
    if not example["entities"] and not example["relations"]:
        raise ValueError("has no entities, like a text that nobody has annotated yet")
    marks = {e["id"]: Mark(e["start_offset"], e["end_offset"]) for e in example["entities"]}
    # Its editor counts UTF-16 units, but imported entities keep the offsets that they came with.
    ruler = Ruler.fitted(example["text"], list(marks.values()), utf16=True)
    labelled = Labelled(example["text"], partial=True)
    for number, link in enumerate(example["relations"], 1):
        with labelled.attempt(name := f"link {number}"):
            ends = link["from_id"], link["to_id"]
            if missing := [end for end in ends if end not in marks]:
                raise ValueError(f"names the entity {missing[0]!r}, which the record lacks")
            head, child = (ruler.locate(marks[end]) for end in ends)
            labelled.link(name, head, link.get("type"), child)
    return labelled
