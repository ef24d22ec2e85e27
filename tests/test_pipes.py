"""The bundled pipes' interface."""

import pickle
from importlib.metadata import distribution

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_quore.layers import encoder
from spacy_quore.pipes import base

from .util import dicts, find, make_relation, python, triples

TEXT = "Marta Kowal joined Norda in 2019. Her rival, Velt, owns a mine."


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("quore_relation", config=config)
    return nlp


def test_every_entry_point_loads():
    entries = [e for e in distribution("spacy-quore").entry_points if e.group.startswith("spacy_")]
    assert entries
    for entry in entries:
        registry = getattr(spacy.registry, entry.group.removeprefix("spacy_"))
        assert entry.load() and registry.get(entry.name)


def test_it_changes_nothing_but_relations(both):
    doc = both(TEXT)
    assert doc._.relations
    assert doc.to_json() == both.make_doc(TEXT).to_json()
    assert not doc.has_annotation("SENT_START") and doc.tensor.size == 0


def test_it_gives_the_same_behind_a_full_pipeline(nlp):
    full = pytest.importorskip("en_core_web_sm").load()
    full.add_pipe("quore_relation")
    assert dicts(full(TEXT)) == dicts(nlp(TEXT)) != []


def test_wrapped_lines_change_nothing(nlp):
    assert triples(nlp(TEXT.replace(" ", "\n", 3))) == triples(nlp(TEXT))


def test_each_pipe_replaces_only_its_own_relations(both):
    doc = both(TEXT)
    doc._.relations = [*doc._.relations, make_relation(doc, "Norda | *competes with | Velt")]
    before = dicts(doc)
    assert sorted(dicts(both(doc)), key=str) == sorted(before, key=str)


def test_a_run_on_sentence_is_read_to_its_end(nlp):
    text = " and ".join(f"the clerk filed {number} reports" for number in range(2, 172))
    with pytest.warns(UserWarning, match="overlapping windows"):
        found = triples(nlp(text))
    assert len(found) == len(set(found))
    assert ("the clerk", "filed", "171 reports") in found
    assert len({other for *_, other in found}) > 150


def test_very_long_words_do_not_overflow_the_encoder(nlp):
    text = " ".join(["x7q9z" * 15] * 100) + ". The jury chose a winner."
    assert triples(nlp(text))[-1] == ("The jury", "chose", "a winner")


def test_queries_work_on_a_bare_doc_and_set_nothing(nlp):
    doc = nlp.make_doc(TEXT)
    marta, norda, year, mine = (find(doc, t) for t in ("Marta Kowal", "Norda", "2019", "a mine"))
    queries = [(marta, norda), (marta, norda, year), (marta, year), (year, marta), (norda, mine)]
    answers = nlp.get_pipe("quore_relation").query(doc, queries)
    labels = [answer and answer.label for answer in answers]
    assert labels == ["joined", "joined … in", "joined Norda in", None, None]
    assert answers[1].arguments == (marta, norda, year)
    assert doc.user_data == {}


def test_a_query_can_span_sentences(nlp):
    doc = nlp.make_doc("Ines Prado was born in Porto. She founded a shipping company.")
    query = (find(doc, "Ines Prado"), find(doc, "a shipping company"))
    (answer,) = nlp.get_pipe("quore_relation").query(doc, [query])
    assert (answer.label, answer.sentence) == ("founded", doc[:])


def test_malformed_queries_are_refused(nlp):
    doc, query = nlp.make_doc("word " * 300), nlp.get_pipe("quore_relation").query
    assert query(doc, []) == []
    for queries, message in [
        ([(doc[:1],)], "2 to 8 arguments"),
        ([(doc[:1], doc[3:3])], "blank"),
        ([(doc[:2], doc[1:3])], "overlap"),
        ([(doc[:1], doc[-1:])], "limit is 256"),
        ([(doc[:1], nlp.make_doc("other")[:])], "from the given Doc"),
        ((doc[:1], doc[2:3]), "list of tuples"),
    ]:
        with pytest.raises(ValueError, match=message):
            query(doc, queries)


@pytest.mark.parametrize("arguments", ["ents", "candidates"])
def test_given_arguments(arguments):
    nlp = pipeline(arguments=arguments)
    with pytest.raises(ValueError, match="takes its arguments from"):
        nlp(TEXT)
    doc = nlp.make_doc(TEXT)
    spans = [find(doc, text) for text in ("Marta Kowal", "Norda", "2019", "Velt")]
    doc.ents = doc.spans["candidates"] = [Span(doc, s.start, s.end, "THING") for s in spans]
    assert triples(nlp(doc)) == [
        ("Marta Kowal", "joined", "Norda"),
        ("Marta Kowal", "joined Norda in", "2019"),
    ]


def test_the_threshold_filters_and_can_be_set_on_loading(tmp_path):
    text = "Bought at auction by a dealer, the painting, long thought lost, hangs in Ghent again."
    nlp = pipeline(threshold=0.0)
    scores = sorted(relation.score for relation in nlp(text)._.relations)
    nlp.to_disk(tmp_path)
    threshold = (scores[0] + scores[-1]) / 2
    strict = spacy.load(tmp_path, config={"components.quore_relation.threshold": threshold})
    kept = [relation.score for relation in strict(text)._.relations]
    assert 0 < len(kept) < len(scores) and min(kept) >= threshold


def test_a_saved_pipeline_needs_no_bundle(both, tmp_path, monkeypatch):
    both.to_disk(tmp_path)
    monkeypatch.delattr(base.bundles, "load")
    assert dicts(spacy.load(tmp_path)(TEXT)) == dicts(both(TEXT))
    assert dicts(pickle.loads(pickle.dumps(both))(TEXT)) == dicts(both(TEXT))


def test_a_newer_format_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    (tmp_path / "quore_relation/cfg").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="Upgrade"):
        spacy.load(tmp_path)


def test_the_first_call_is_like_any_other():
    nlp = pipeline()
    assert dicts(nlp(TEXT)) == dicts(nlp(TEXT))


def test_initialize_without_data_keeps_the_bundle(nlp):
    other = pipeline()
    other.initialize()
    assert dicts(other(TEXT)) == dicts(nlp(TEXT))


def test_a_language_without_a_bundle_says_how_to_train_one():
    german = spacy.blank("de")
    german.add_pipe("quore_relation")
    with pytest.raises(ValueError, match="'de'.*spacy train"):
        german("Eulen jagen Mäuse.")


def test_a_memory_zone_leaves_the_pipes_usable(both):
    with both.memory_zone():
        inside = dicts(both("Quillon Marsh, a xylographer, bought zithers."))
    assert dicts(both("Quillon Marsh, a xylographer, bought zithers.")) == inside != []


def test_both_pipes_encode_a_sentence_once(both, monkeypatch):
    encoded, encode = [], encoder._encode
    monkeypatch.setattr(encoder, "_encode", lambda n, docs: encoded.extend(docs) or encode(n, docs))
    assert len(list(both.pipe([TEXT] * 7, batch_size=3))) == len(encoded) == 7


def test_implicit_tuple_works_alone():
    nlp = spacy.blank("en")
    nlp.add_pipe("implicit_tuple")
    assert ("Powell", "is", "Fed chair") in triples(nlp("Fed chair Powell indicates rate hike"))


def test_a_title_gives_an_employer(both):
    doc = both("Fed chair Powell indicates rate hike")
    assert {relation.triples[0] for relation in doc._.relations if relation.implicit} == {
        ("Powell", "is", "Fed chair"),
        ("Powell", "works for", "Fed"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "We visited Paris, Rome, Madrid and Lisbon.",
        "The crate holds apples, pears, plums and figs.",
        "After the storm, the harbour reopened.",
        "When they reached Bergen, Anna called a taxi.",
        "Lena is a chemist.",
    ],
)
def test_lists_commas_and_stated_facts_give_no_implicit_tuple(both, text):
    assert [relation for relation in both(text)._.relations if relation.implicit] == []


def test_an_implicit_tuple_never_repeats_an_explicit_one(both):
    implicit = both.get_pipe("implicit_tuple")
    doc = implicit(both.make_doc("Ada Lund, a chemist, smiled."))
    assert triples(doc) == [("Ada Lund", "is", "a chemist")]
    doc = both("Ada Lund, a chemist, is a chemist.")
    assert triples(doc) == [("Ada Lund", "is", "a chemist")]


def test_slices_that_are_read_again_join_without_loss(nlp):
    doc = nlp("The jury chose a winner. The cook baked a cake. The crew raised a sail.")
    parts = [nlp(doc[i : i + 6].as_doc(copy_user_data=True)) for i in (0, 6, 12)]
    assert triples(Doc.from_docs(parts)) == triples(doc)


def test_an_unpickled_pipeline_registers_its_extension(nlp, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(nlp))
    script = f"import pickle; print(len(pickle.load(open('nlp', 'rb'))({TEXT!r})._.relations))"
    assert int(python("-c", script, cwd=tmp_path)) == len(nlp(TEXT)._.relations)


def test_other_settings_are_not_given_the_bundle():
    with pytest.raises(ValueError, match="default settings"):
        pipeline(model={"width": 64})(TEXT)


def test_a_bundle_has_one_encoder(both, tmp_path):
    pipes = pickle.loads(pickle.dumps([pipe for _, pipe in both.pipeline]))
    for pipe in pipes:
        pipe.to_bytes()
    base.bundles.save(pipes, tmp_path)
    with pytest.raises(ValueError, match="also holds implicit_tuple"):
        base.bundles.save(pipes[:1], tmp_path)
    pipes[0].model.get_ref("tok2vec").shims[0].trainable().case.weight.data += 1
    with pytest.raises(ValueError, match="have 2"):
        base.bundles.save(pipes, tmp_path)
