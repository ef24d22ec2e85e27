import json
import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_quore import Relation, register_extension, storage

from .util import dicts, make_relation, triples

register_extension()
tokenize = spacy.blank("en")
seeded = settings(derandomize=True, max_examples=40, deadline=None)


@st.composite
def annotated_docs(draw):
    words = draw(st.lists(st.sampled_from(["a", "owl", "Ørn", "🦉", ".", "工厂"]), min_size=3))
    spaces = draw(st.lists(st.booleans(), min_size=len(words), max_size=len(words)))
    doc = Doc(tokenize.vocab, words=words, spaces=spaces)
    edges = st.sets(st.integers(0, len(words)), min_size=2, max_size=2)
    spans = edges.map(lambda pair: doc[min(pair) : max(pair)])
    common = {"sentence": st.just(doc[:]), "score": st.floats(0, 1), "negated": st.booleans()}
    explicit = st.builds(
        Relation,
        arguments=st.lists(spans, min_size=2, max_size=4),
        slots=st.tuples(st.lists(spans, min_size=1, max_size=2), st.lists(spans, max_size=1)),
        source=st.none() | spans,
        **common,
    )
    implicit = st.builds(
        Relation, arguments=st.tuples(spans, spans), phrase=st.just("is"), **common
    )
    relations = draw(st.lists(explicit | implicit, max_size=4))
    doc._.relations = relations
    assert set(doc._.relations) == set(relations)
    return doc


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


def through_json(doc):
    return Doc(Vocab()).from_json(json.loads(json.dumps(doc.to_json(["relations_data"]))))


ROUND_TRIPS = [
    through_docbin,
    through_json,
    lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    lambda doc: pickle.loads(pickle.dumps(doc)),
    lambda doc: doc.copy(),
]


@pytest.mark.parametrize("round_trip", ROUND_TRIPS)
@seeded
@given(annotated_docs())
def test_relations_survive(round_trip, doc):
    assert dicts(round_trip(doc)) == dicts(doc)


@seeded
@given(st.lists(annotated_docs(), min_size=1, max_size=3))
def test_joined_docs_keep_all_relations(docs):
    assert triples(Doc.from_docs(docs)) == [triple for doc in docs for triple in triples(doc)]


@pytest.mark.parametrize("round_trip", ROUND_TRIPS)
@seeded
@given(annotated_docs(), st.data())
def test_merging_tokens_loses_no_relation(round_trip, doc, data):
    before = sorted(relation.score for relation in doc._.relations)
    start = data.draw(st.integers(0, len(doc) - 2))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : data.draw(st.integers(start + 2, len(doc)))])
    assert sorted(relation.score for relation in round_trip(doc)._.relations) == before


def test_splitting_a_token_keeps_the_words():
    doc = tokenize("Lee left NewYork today.")
    doc._.relations = [make_relation(doc, "Lee | left | NewYork")]
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[2], ["New", "York"], heads=[(doc[2], 1), doc[1]])
    assert triples(doc) == [("Lee", "left", "NewYork")]


def test_a_span_has_the_relations_that_lie_within_it():
    doc = tokenize("Lee left Oslo. Kim met Ada.")
    doc._.relations = [make_relation(doc, r) for r in ("Kim | met | Ada", "Lee | left | Oslo")]
    assert [relation.label for relation in doc._.relations] == ["left", "met"]
    assert [relation.label for relation in doc[4:]._.relations] == ["met"]
    assert doc[1:6]._.relations == ()
    assert triples(doc[4:].as_doc(copy_user_data=True)) == [("Kim", "met", "Ada")]


def test_a_slice_brings_no_relation_onto_other_text():
    doc = tokenize("Lee left Oslo. Kim met Ada.")
    doc._.relations = [make_relation(doc, "Kim | met | Ada")]
    joined = Doc.from_docs([doc[:4].as_doc(copy_user_data=True), tokenize("Bob hit Eve.")])
    assert joined._.relations == ()


def test_having_none_differs_from_not_being_annotated():
    doc = tokenize("It rains.")
    assert storage.read_gold(doc, "relations") is None
    doc._.relations = []
    assert storage.read_gold(through_docbin(doc), "relations") == ()


def test_a_refused_assignment_loses_nothing():
    doc, other = tokenize("Lee left Oslo."), tokenize("Lee left Oslo.")
    doc._.relations = [make_relation(doc, "Lee | left | Oslo")]
    with pytest.raises(ValueError, match="in this Doc"):
        doc._.relations = [make_relation(other, "Lee | left | Oslo")]
    assert len(doc._.relations) == 1


def test_format_1_stays_readable():
    doc = tokenize("So Lee left Oslo.")
    record = {
        "format": 1,
        "arguments": [[0, "Lee"], [9, "Oslo"]],
        "slots": [[[4, "left"]], []],
        "source": None,
        "sentence": [-3, 14],
        "phrase": None,
        "score": 0.9,
        "negated": False,
        "uncertain": True,
        "component": "quore_relation",
    }
    doc.user_data["._.", "relations_data", 3, None] = [record]
    assert repr(doc._.relations) == "((Lee; left; Oslo) [0.90, uncertain],)"
    record["format"] = storage.FORMAT + 1
    with pytest.raises(ValueError, match="Upgrade"):
        storage.read(doc)


def test_a_span_cannot_be_given_relations():
    with pytest.raises(ValueError, match="Assign them to the Doc"):
        tokenize("It rains.")[:2]._.relations = []
