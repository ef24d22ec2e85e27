import dataclasses
import json

import pytest
import spacy

from spacy_quore import Relation

from .util import make_relation

tokenize = spacy.blank("en")


def test_each_later_argument_gives_a_triple():
    doc = tokenize("Ada sent a parcel to Oslo on Friday.")
    relation = make_relation(doc, "Ada | sent | a parcel | to | Oslo | on | Friday", score=0.5)
    assert relation.label == "sent … to … on"
    assert relation.triples == (
        ("Ada", "sent", "a parcel"),
        ("Ada", "sent a parcel to", "Oslo"),
        ("Ada", "sent a parcel on", "Friday"),
    )
    assert repr(relation) == "(Ada; sent; a parcel; to; Oslo; on; Friday) [0.50]"


def test_gaps_and_line_breaks_close_and_an_empty_slot_adds_nothing():
    doc = tokenize("She will wrap and give Tom a\nred book.")
    relation = make_relation(doc, "She | will ~ give | Tom | | a\nred book")
    assert relation.triples == (("She", "will give", "Tom"), ("She", "will give Tom", "a red book"))
    assert [span.text for span in relation.spans] == ["will", "give"]
    assert len(relation.slots) == len(relation.arguments)


def test_qualifiers_show_in_print_and_in_json():
    doc = tokenize("Kim says Lee may not own it.")
    relation = make_relation(
        doc, "Lee | may not own | it", source="Kim", negated=True, uncertain=True
    )
    assert repr(relation).endswith("[1.00, negated, uncertain, source: Kim]")
    data = json.loads(json.dumps(relation.to_dict()))
    assert (data["negated"], data["uncertain"], data["source"]["text"]) == (True, True, "Kim")
    assert data["arguments"][0] == {
        "text": "Lee",
        "start_char": 9,
        "end_char": 12,
        "start_token": 2,
        "end_token": 3,
    }


def test_an_implicit_relation_has_the_same_fields():
    doc = tokenize("Norda chief Lee left Oslo.")
    implicit = make_relation(doc, "Lee | *works for | Norda")
    assert (implicit.implicit, implicit.label, implicit.spans) == (True, "works for", ())
    assert implicit.to_dict().keys() == make_relation(doc, "Lee | left | Oslo").to_dict().keys()


def test_a_relation_is_frozen_and_hashable():
    doc = tokenize("Lee left Oslo.")
    relation = make_relation(doc, "Lee | left | Oslo")
    assert len({relation, make_relation(doc, "Lee | left | Oslo")}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        relation.score = 0


def test_malformed_relations_are_refused():
    doc = tokenize("Lee left Oslo.")
    with pytest.raises(ValueError, match="two or more arguments"):
        Relation(arguments=[doc[:1]], slots=[[doc[1:2]]], sentence=doc[:])
    with pytest.raises(ValueError, match="either spans"):
        Relation(arguments=[doc[:1], doc[2:3]], sentence=doc[:])
    with pytest.raises(ValueError, match="empty span"):
        Relation(arguments=[doc[:1], doc[2:2]], phrase="is", sentence=doc[:])
