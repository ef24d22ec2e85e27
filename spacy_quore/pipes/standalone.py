"""Pipes that were trained as listeners, each given its own copy of the encoder."""

from collections.abc import Callable

from spacy.language import Language
from spacy.util import load_model_from_config, registry

from .base import RelationPipe


def standalone(nlp: Language) -> Language:
    """A copy whose relation pipes work wherever they are sourced, and on a bare Doc.

    Their encoders have equal weights, so together they still encode a sentence once.
    """
    copy = load_model_from_config(nlp.config, meta=nlp.meta).from_bytes(nlp.to_bytes())
    for name, upstream in copy.pipeline:
        listeners = list(getattr(upstream, "listening_components", ()))
        ours = [other for other in listeners if isinstance(copy.get_pipe(other), RelationPipe)]
        for listener in ours:
            copy.replace_listeners(name, listener, ["model.tok2vec"])
        if ours and ours == listeners:
            copy.remove_pipe(name)
    return copy


@registry.callbacks("spacy_quore.standalone.v1")
def make_standalone() -> Callable[[Language], Language]:
    return standalone
