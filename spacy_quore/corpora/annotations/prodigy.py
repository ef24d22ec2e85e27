"""What Prodigy's `db-out` writes for the `relations` interface."""

from ..labelled import Row
from .labels import Labelled
from .offsets import Mark, Ruler

_NOT_ACCEPTED = {"reject": "was rejected", "ignore": "was ignored"}


def read_prodigy(task: Row) -> Labelled:
    if task.get("answer") != "accept":
        raise ValueError(_NOT_ACCEPTED.get(task.get("answer", ""), "has no answer"))
    labelled = Labelled(task["text"], partial=True)
    ruler = Ruler(task["text"], utf16=False)  # The spans are whole tokens, counted in Python.
    for number, link in enumerate(task["relations"], 1):
        with labelled.attempt(name := f"link {number}"):
            ends = link["head_span"], link["child_span"]
            head, child = (ruler.locate(Mark(end["start"], end["end"])) for end in ends)
            labelled.link(name, head, link.get("label"), child)
    return labelled
