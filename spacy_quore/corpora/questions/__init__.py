"""Turn reading-comprehension questions and their answers into tuples."""

from .convert import Conversion, QuestionTuple, convert_questions
from .readers import Question, read_questions

__all__ = ["Conversion", "Question", "QuestionTuple", "convert_questions", "read_questions"]
