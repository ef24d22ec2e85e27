"""render(), and the passages that it shares with the report."""

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_quore import Relation, Result, export, read_documents, render, storage
from spacy_quore.characters import span_at
from spacy_quore.formats.report.passages import passages

from .graph_samples import CHINESE, ENGLISH, result, samples
from .test_docs import blocks
from .util import python


def parse(*arguments, **options):
    return lxml.html.fromstring(render(*arguments, **options)._repr_html_())


def texts(element, name):
    return [found.text_content() for found in element.find_class(name)]


def test_a_tuple_shows_every_argument_and_span():
    page = parse(samples()[0])
    for part in (*page.find_class("q-text"), *page.find_class("q-tuple")):
        assert texts(part, "q-argument") == ["The museum", "a tapestry", "the abbey", "May"]
        assert texts(part, "q-relation") == ["lent", "to", "in"]
    assert texts(page, "q-score") == ["0.81"]


def test_a_gap_in_a_relation_shows():
    page = parse(result("We will roast and ship cocoa.", "We | will ~ ship | cocoa"))
    assert texts(page, "q-relation") == ["will", "ship", "will … ship"]


def test_qualifiers_are_said_in_words():
    rows = parse(samples()[:5]).find_class("q-tuple")
    badges = [texts(row, "q-badge") for row in rows]
    assert badges == [[], ["negated"], ["uncertain"], ["source: The auditor"], ["implicit"], []]


def test_words_that_a_claim_shares_with_a_fact_are_marked_as_the_claim():
    doc = ENGLISH("Ada sold wool not silk")
    ada, sold = doc[:1], [[doc[1:2]]]
    relations = [
        Relation(arguments=[ada, doc[2:3]], slots=sold, sentence=doc[:]),
        Relation(arguments=[ada, doc[4:5]], slots=sold, sentence=doc[:], negated=True),
    ]
    assert "q-negated" in parse(Result("a", doc, relations)).find_class("q-relation")[0].classes


def test_chinese_spans_may_end_inside_a_token():
    doc = CHINESE("公司生产零件")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:5])
    arguments, slots = [span_at(doc, 0, 2), span_at(doc, 4, 6)], [[span_at(doc, 2, 4)]]
    page = parse(Result("a", doc, [Relation(arguments=arguments, slots=slots, sentence=doc[:])]))
    assert [mark.text for mark in page.find_class("q-text")[0]] == ["公司", "生产", "零件"]
    assert page.find_class("q-passage")[0].get("lang") == "zh"


def test_text_stays_text():
    markup = "<script>x()</script> &amp; <img src=x>"
    first = result(f"{markup} is <i> says <u>", f"{markup} | is | <i>", source="<u>")
    page = parse([first, result("Ada has wool", "Ada | *<a> | wool", document="<hr>\udc80")])
    assert not page.xpath("//script | //img | //u | //a | //hr")
    assert texts(page, "q-text")[0] == first.doc.text
    assert texts(page, "q-document") == ["notes.txt", "<hr>\\udc80"]


def test_a_span_shows_its_own_tuples():
    doc = ENGLISH("Bees make honey. Cows give milk.")
    storage.write(
        doc,
        [
            Relation(arguments=[part[:1], part[2:3]], slots=[[part[1:2]]], sentence=part)
            for part in (doc[:4], doc[4:])
        ],
    )
    assert texts(parse(doc[4:]), "q-tuple") == ["Cows give milk 1.00"]
    assert texts(parse(doc[:2]), "q-note") == ["No relations."]


def test_the_limit_is_stated():
    assert "2 of 12 tuples" in texts(parse(samples(), limit=2), "q-note")[0]
    assert len(parse(samples(), limit=2).find_class("q-tuple")) == 2
    assert not parse(samples(), limit=12).find_class("q-note")


def test_a_doc_that_no_pipe_has_read_is_refused():
    with pytest.raises(ValueError, match="Run it through a pipeline"):
        render(ENGLISH("Bees make honey."))


def test_a_report_is_not_read_back_as_a_document(tmp_path):
    export(samples(), tmp_path / "report.html")
    (tmp_path / "notes.txt").write_text("Bees make honey.")
    assert [document.text for document in read_documents(tmp_path)] == ["Bees make honey."]


def test_it_is_loaded_on_first_use():
    code = "import sys, spacy_quore; print('spacy_quore.formats.report' in sys.modules)"
    assert python("-c", code).strip() == "False"


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.data(), st.lists(st.sampled_from(["a", "🚀", "𠮷田", "<", "\n", "é"]), min_size=2))
def test_runs_keep_all_the_text_and_add_up_to_each_span(data, words):
    doc = ENGLISH(" ".join(words))
    ends = st.sets(st.integers(0, len(doc)), min_size=2, max_size=2)
    spans = ends.map(lambda pair: doc[min(pair) : max(pair)])
    relations = [
        Relation(arguments=[subject, other], slots=[[verb]], sentence=sentence)
        for subject, verb, other, sentence in data.draw(
            st.lists(st.tuples(spans, spans, spans, spans), max_size=4)
        )
    ]
    found = passages(Result("a", doc, relations))
    assert "".join(run.text for passage in found for run in passage.runs(doc.text)) == doc.text
    assert sum(len(passage.relations) for passage in found) == len(relations)
    for passage in found:
        for number, relation in enumerate(passage.relations):
            marked = [r.text for r in passage.runs(doc.text) if (number, "relation") in r.marks]
            assert "".join(marked) == relation.spans[0].text


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("docs/viewing.md", "python")), names)
    assert texts(lxml.html.fromstring(names["fragment"]), "q-relation")[0] == "lent"
    assert "loans.txt" in (tmp_path / "report.html").read_text("utf-8")
