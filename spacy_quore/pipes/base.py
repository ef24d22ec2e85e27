"""What both components do alike: weights, batches, storage and training."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import load_model
from thinc.api import Model, Optimizer, set_dropout_rate

from .. import storage
from ..characters import by_character, chinese_share, has_words, is_chinese, moved
from ..gold import PARTIAL, Gold, gold_relations
from ..layers.heads import Job
from ..layers.shim import NetworkShim
from ..nn.tuples import MAX_ARGUMENTS, Lesson, WordTuple
from ..relation import Relation
from ..windows import MARGIN, MAX_WORDS, Window, windows
from . import bundles
from .calibration import Calibration

FORMAT = 1
_BATCH_TOKENS = 16_000
_LEAST_PROBABILITY = 0.005  # Below this, candidates multiply and none is of use.
_FEWEST_FOREIGN_LETTERS = 5  # A shorter sentence is only a name or a label.


class RelationPipe(TrainablePipe):
    factory: ClassVar[str]
    implicit: ClassVar[bool]
    max_arguments: ClassVar[int] = MAX_ARGUMENTS

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        threshold: float,
        extension: str,
        scorer: Callable | None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be between 0 and 1, got {threshold}.")
        storage.register_extension(extension)
        self.vocab = nlp.vocab
        self.model = model
        self.name = name
        self.language = nlp.lang or ""
        # Options stay out of `cfg`, where a saved value would beat the one that the user gives.
        self.threshold = threshold
        self.extension = extension
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"format": FORMAT, "calibration": {}}

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            yield from super().pipe(docs, batch_size=len(docs))

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        """Each Doc's relations. The Docs stay as they are."""
        docs = list(docs)
        originals = dict(zip(self.readable(docs), docs, strict=True))
        found: dict[Doc, list[Relation]] = {doc: [] for doc in docs}
        parts = [window for doc in originals for window in windows(doc) if self._can_read(window)]
        if any(len(window.core) < len(window) for window in parts):
            warnings.warn(
                f"A sentence of more than {MAX_WORDS} words is read in overlapping windows. "
                f"An argument more than {MARGIN} words from its relation can be missed.",
                stacklevel=2,
            )
        for relation in self._find(parts, originals):
            doc = originals[relation.sentence.doc]
            found[doc].append(moved_to(relation, doc))
        return [found[doc] for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Relation]]) -> None:
        if not Doc.has_extension(self.extension):  # The pipe was unpickled in a new process.
            storage.register_extension(self.extension)
        for doc, relations in zip(docs, scores, strict=True):
            storage.replace(doc, relations, self.name, self.extension)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, extension=self.extension) if self.scorer else {}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        from_bundle: bool = False,
        from_pipeline: str | None = None,
    ) -> None:
        """Start a new model, or start from the bundled one, or from a saved pipeline's.

        `nlp.initialize()` without data changes nothing.
        """
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        examples = list(get_examples())
        job = self._training_job(examples)
        if not any(lesson.tuples for lesson in job.items):
            if len(examples) > 1:
                raise ValueError(
                    f"{self.name} found no {'implicit' if self.implicit else 'explicit'} relations "
                    f"in {len(examples)} training examples. Set doc._.{self.extension}, and save "
                    "with DocBin(store_user_data=True). The corpus options gold_preproc and "
                    "max_length, and spaCy's own augmenters, drop relations. To train only other "
                    "components, freeze or disable this one."
                )
        elif from_bundle:
            self._load_bundle(self._encoder(nlp))
        elif from_pipeline:
            self._adopt(cast(RelationPipe, load_model(from_pipeline).get_pipe(self.name)), nlp)
        else:
            self.model.initialize(X=job)
            self.cfg["calibration"] = {}
        if self.language == "zh" and any(map(has_words, job.docs)):
            self.cfg["by_word"] = True

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if not any(len(example.predicted) for example in examples):
            return losses
        self._ensure_weights()
        set_dropout_rate(self.model, drop)
        job = self._training_job(examples)
        parts, backprop = self.model.begin_update(job)
        scale = 1 / max(len(job.windows), 1)
        backprop(scale)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += sum(parts) * scale
        return losses

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._ensure_weights()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._ensure_weights()
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        return self._checked()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        return self._checked()

    def calibration(self, task: str) -> Calibration:
        self._ensure_weights()
        return Calibration(*self.cfg["calibration"].get(task, ()))

    @property
    def _listens(self) -> bool:
        return any(hasattr(node, "upstream_name") for node in self.model.walk())

    def readable(self, docs: list[Doc]) -> list[Doc]:
        """The Docs that the model reads. A listener is bound to its encoder's tokens, and one that
        learned words in that way keeps to them."""
        by_word = self.language != "zh" or self._listens or self.cfg.get("by_word")
        return docs if by_word else by_character(docs)

    def _can_read(self, window: Window) -> bool:
        """A model finds nothing, or nonsense, in the other language."""
        text = "".join(window.words)
        if self.language == "en" and chinese_share(text) > 0.5:
            problem = 'skips Chinese sentences. Use spacy.blank("zh"), or --lang zh.'
        elif self.language == "zh" and not is_chinese(text):
            problem = 'skips sentences with no Chinese. For English use spacy.blank("en").'
        else:
            return True
        if sum(map(str.isalpha, text)) >= _FEWEST_FOREIGN_LETTERS:
            warnings.warn(f"The model for {self.language!r} {problem}", stacklevel=2)
        return False

    def _find(self, parts: list[Window], originals: dict[Doc, Doc]) -> Iterator[Relation]:
        """originals: the user's Doc for each that the windows are in."""
        calibration = self.calibration("extract")
        threshold = max(calibration.probability(self.threshold), _LEAST_PROBABILITY)
        results = self._run("extract", parts, [w.words for w in parts], threshold=threshold)
        for window, tuples in zip(parts, results, strict=True):
            for found in tuples:
                if (found.spans or found.arguments)[0][0] in window.core:
                    yield self._relation(window, found, calibration)

    def _relation(self, window: Window, found: WordTuple, calibration: Calibration) -> Relation:
        return window.relation(found, score=calibration.score(found.score), component=self.name)

    def _run(self, task: Any, parts: list[Window], items: Sequence, **options: Any) -> list:
        self._ensure_weights()
        docs = list(dict.fromkeys(window.sentence.doc for window in parts))
        return self.model.predict(Job(task, docs, parts, items, options)) if parts else []

    def _training_job(self, examples: list[Example]) -> Job:
        docs = self.readable([example.predicted for example in examples])
        lessons = [
            pair
            for doc, example in zip(docs, examples, strict=True)
            for pair in self._lessons(Example(doc, example.reference))
        ]
        return Job("loss", docs, [w for w, _ in lessons], [lesson for _, lesson in lessons])

    def _lessons(self, example: Example) -> Iterator[tuple[Window, Any]]:
        gold = gold_relations(example, self.extension, max_arguments=self.max_arguments)
        if gold is not None:
            yield from self._relation_lessons(example, Gold(gold))

    def _relation_lessons(self, example: Example, gold: Gold) -> Iterator[tuple[Window, Lesson]]:
        complete = not example.reference.user_data.get(PARTIAL)
        for window in windows(example.predicted):
            tuples = [
                window.word_tuple(r) for r in gold.within(window) if r.implicit == self.implicit
            ]
            yield window, Lesson(window.words, tuples, complete)

    def _ensure_weights(self) -> None:
        """The factory cannot know whether training or loading will follow, so the bundle waits."""
        if not cast(NetworkShim, self.model.shims[0]).has_weights:
            self._load_bundle(self._encoder(None))

    def _load_bundle(self, encoder: Model | None) -> None:
        self.cfg = bundles.load(self.model, encoder, language=self.language, factory=self.factory)

    def _adopt(self, other: "RelationPipe", nlp: Language | None) -> None:
        for ours, theirs in ((self.model, other.model), (self._encoder(nlp), other._encoder(None))):
            if (ours and ours.name) != (theirs and theirs.name):
                raise ValueError(f"from_pipeline holds another kind of model than {self.name}.")
            if ours is self.model and ours.attrs["settings"] != other.model.attrs["settings"]:
                raise ValueError(
                    f"from_pipeline was trained with {other.model.attrs['settings']}, but "
                    f"{self.name} has {ours.attrs['settings']}."
                )
            if ours and theirs:
                ours.shims[0].from_bytes(theirs.shims[0].to_bytes())
        self.cfg = other.cfg

    def _encoder(self, nlp: Language | None) -> Model | None:
        """The pipe's own, or the one in `nlp` that it listens to."""
        for _, pipe in nlp.pipeline if nlp else ():
            if self.name in getattr(pipe, "listening_components", ()):
                return cast(TrainablePipe, pipe).model
        return self.model.maybe_get_ref("tok2vec") if "tok2vec" in self.model.ref_names else None

    def _checked(self) -> Self:
        if self.cfg["format"] > FORMAT:
            raise ValueError(
                f"{self.name} was saved in format {self.cfg['format']}, and this release reads "
                f"formats up to {FORMAT}. Upgrade spacy-quore."
            )
        return self


def moved_to(relation: Relation, doc: Doc) -> Relation:
    return relation if relation.sentence.doc is doc else relation.moved(partial(moved, doc=doc))


def _batches(docs: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """Never reads ahead, so that the next pipe finds the same batch's vectors still at hand."""
    batch, tokens = [], 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= size or tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
