"""Open relation extraction for spaCy."""

from .relation import Relation
from .storage import register_extension

__all__ = ["Relation", "register_extension"]
