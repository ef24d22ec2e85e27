"""The Chinese bundle. None of these sentences is trained on."""

import json

import pytest
import spacy
from typer.testing import CliRunner

from spacy_quore.cli import app
from spacy_quore.layers.shim import BUNDLES

from .util import find, triples

TEXT = (
    "这家协会于2003年在厦门成立。市博物馆馆长林敏向母校捐赠了一架钢琴。\n\n"
    "这是一座由Norda公司设计的桥，全长3.5公里。"
)


def pipeline(nlp, **config):
    nlp.add_pipe("quore_relation", config=config)
    nlp.add_pipe("implicit_tuple")
    return nlp


def segmenting(segmenter):
    return spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": segmenter}}})


def readings(doc):
    return [
        (r.triples, r.score, [(part.start_char, part.end_char) for part in r.parts])
        for r in doc._.relations
    ]


@pytest.fixture(scope="module")
def zh():
    return pipeline(spacy.blank("zh"))


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in (BUNDLES / "zh").iterdir()) <= 30_000_000


def test_row_25(zh):
    assert triples(zh("这家工厂生产了一批零件。")) == [("这家工厂", "生产了", "一批零件")]


def test_a_late_verb_and_a_title(zh):
    found = {triple for relation in zh(TEXT)._.relations for triple in relation.triples}
    assert {("这家协会", "于…成立", "2003年"), ("这家协会", "在…成立", "厦门")} <= found
    assert {("林敏", "向母校捐赠了", "一架钢琴"), ("林敏", "是", "市博物馆馆长")} <= found


@pytest.mark.xfail(reason="the model reads 会有着 as the verb, and scores it under the threshold")
def test_the_papers_first_figure(zh):
    doc = zh.make_doc("唐娜·凯伦出生于纽约长岛，对纽约这个闻名世界的大都会有着一份特殊的感悟。")
    second = doc.text.rindex("纽约")
    feeling = find(doc, "一份特殊的感悟")
    asked = [
        (find(doc, "唐娜·凯伦"), doc[second : second + 2], feeling),
        (find(doc, "世界"), feeling),
    ]
    related, unrelated = zh.get_pipe("quore_relation").query(doc, asked)
    assert [span.text for span in related.spans] == ["对", "有着"]
    assert unrelated is None


def test_the_papers_first_figure_in_english(nlp):
    doc = nlp.make_doc("She has a special comprehension of New York")
    (found,) = nlp.get_pipe("quore_relation").query(doc, [(doc[0:1], doc[2:5], doc[6:8])])
    assert [span.text for span in found.spans] == ["has", "of"]


def test_words_give_the_same_relations_as_characters(zh):
    nlp = pipeline(segmenting("jieba"))
    doc, tokens = nlp(TEXT), [token.text for token in nlp.make_doc(TEXT)]
    assert [token.text for token in doc] == tokens and len(doc) < len(zh(TEXT))
    assert readings(doc) == readings(zh(TEXT))
    assert all(TEXT[p.start_char : p.end_char] == p.text for r in doc._.relations for p in r.parts)


def test_given_arguments_work_on_words():
    nlp = pipeline(segmenting("jieba"), arguments="given")
    doc = nlp.make_doc("渔民捕获了一条鲨鱼。")
    doc.spans["given"] = pair = [find(doc, "渔民"), find(doc, "一条鲨鱼")]
    (answer,) = nlp.get_pipe("quore_relation").query(doc, [pair])
    assert list(answer.triples) == triples(nlp(doc)) == [("渔民", "捕获了", "一条鲨鱼")]
    assert answer.arguments[0].doc is doc


def test_it_works_behind_spacys_pipeline(zh):
    text = "这家协会于2003年在厦门成立。"
    nlp = pipeline(pytest.importorskip("zh_core_web_sm").load())
    assert readings(nlp(text)) == readings(zh(text))


def test_traditional_characters_give_the_same_offsets(zh):
    simple, traditional = zh("这家协会于2003年在厦门成立。"), zh("這家協會於２００３年在廈門成立。")
    assert [row[1:] for row in readings(traditional)] == [row[1:] for row in readings(simple)] != []


def test_english_is_reported(zh):
    with pytest.warns(UserWarning, match="no Chinese"):
        assert zh("Owls hunt voles in the meadow.")._.relations == ()


def test_the_command():
    result = CliRunner().invoke(app, ["extract", "--lang", "zh"], input="渔民捕获了一条鲨鱼。")
    assert [json.loads(line)["relation"] for line in result.stdout.splitlines()] == ["捕获了"]
