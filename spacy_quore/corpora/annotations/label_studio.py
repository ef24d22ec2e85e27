"""Label Studio's JSON export: tasks, each with its annotations."""

from ..labelled import Row
from .labels import Labelled
from .offsets import Mark, Ruler


def read_label_studio(task: Row) -> Labelled:
    """Of several annotations, the one marked as ground truth, or else the latest."""
    annotations = task.get("annotations") or task.get("completions") or []
    submitted = [one for one in annotations if not one.get("was_cancelled")]
    if not submitted:
        raise ValueError("was cancelled" if annotations else "has no annotation")
    *others, chosen = sorted(submitted, key=_rank)
    regions = [part for part in chosen["result"] if _is_text_region(part)]
    marks = {
        part["id"]: Mark(part["value"]["start"], part["value"]["end"], part["value"].get("text"))
        for part in regions
    }
    ruler = _ruler(task["data"], list(marks.values()), [part.get("to_name") for part in regions])
    labelled = Labelled(ruler.text, partial=True)
    labelled.passed_over = [f"annotation {one.get('id')}" for one in others]
    links = (part for part in chosen["result"] if part.get("type") == "relation")
    for number, link in enumerate(links, 1):
        with labelled.attempt(name := f"link {number}"):
            ends = link["from_id"], link["to_id"]
            if not all(end in marks for end in ends):
                raise ValueError("does not join two regions of plain text")
            first, second = (ruler.locate(marks[end]) for end in ends)
            direction = link.get("direction", "right")
            for label in link.get("labels") or [None]:
                if direction != "left":
                    labelled.link(name, first, label, second)
                if direction in ("left", "bi"):
                    labelled.link(name, second, label, first)
    return labelled


def _rank(annotation: Row) -> tuple[bool, str]:
    changed = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(changed)


def _is_text_region(part: Row) -> bool:
    """Regions of HTML and of paragraphs have `startOffset`, which counts within one element."""
    value = part.get("value") or {}
    return "id" in part and "startOffset" not in value and isinstance(value.get("start"), int)


def _ruler(data: Row, marks: list[Mark], tags: list[str]) -> Ruler:
    """The export names the text's tag and not its field, so the field must fit the regions."""
    texts = {name: value for name, value in data.items() if isinstance(value, str)}
    if not texts:
        raise ValueError("has no text in its data")
    rulers = {name: Ruler.fitted(text, marks, utf16=False) for name, text in texts.items()}

    def rank(name: str) -> tuple[int, bool, bool, int]:
        return sum(map(rulers[name].fits, marks)), name in tags, name == "text", len(texts[name])

    return rulers[max(rulers, key=rank)]
