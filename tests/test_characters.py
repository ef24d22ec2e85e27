import random

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_quore import storage
from spacy_quore.characters import by_character, span_at, unspaced
from spacy_quore.sentences import sentences

from .util import dicts, make_relation

ZH = spacy.blank("zh")


def segmented(text, generator):
    """In words of random lengths."""
    words, start = [], 0
    while start < len(text):
        words.append(text[start : (start := start + generator.randint(1, 4))])
    return Doc(ZH.vocab, words=words, spaces=[False] * len(words))


@pytest.mark.parametrize(
    "reading, label, triples",
    [
        ("渔民 | 捕获了 | 一条鲨鱼", "捕获了", [("渔民", "捕获了", "一条鲨鱼")]),
        (
            "公司 | 于 | 1998年 | 在 | 上海 | 成立",
            "于…在…成立",
            [("公司", "于…成立", "1998年"), ("公司", "在…成立", "上海")],
        ),
        (
            "他 | 对 | 历史 | 有着 | 浓厚的兴趣",
            "对…有着",
            [("他", "对…有着浓厚的兴趣", "历史"), ("他", "对历史有着", "浓厚的兴趣")],
        ),
        (
            "她 | | 昨天 | 没有向 | 银行 | 归还 | 贷款",
            "没有向…归还",
            [
                ("她", "归还贷款", "昨天"),
                ("她", "没有向…归还贷款", "银行"),
                ("她", "没有向银行归还", "贷款"),
            ],
        ),
        (
            "老师 | 送给 | 他 | | 一本书",
            "送给",
            [("老师", "送给", "他"), ("老师", "送给他", "一本书")],
        ),
    ],
)
def test_every_triple_holds_the_verb(reading, label, triples):
    relation = make_relation(ZH(reading.replace("|", "").replace(" ", "")), reading)
    assert (relation.label, list(relation.triples)) == (label, triples)


def test_only_latin_words_keep_their_spaces():
    doc = ZH("这家\n公司 发布了 Nova Watch 手表")
    relation = make_relation(doc, "这家\n公司 | 发布了 | Nova Watch 手表")
    assert relation.triples == (("这家公司", "发布了", "Nova Watch手表"),)
    assert unspaced("Лев Толстой 的 书") == "Лев Толстой的书"


@pytest.mark.parametrize(
    "parts",
    [
        ["气温升了3.5度。", "iPhone也热了！", "真的吗？"],
        ["他说：“走吧。”", "大家都走了。"],
        ["Hoo!公司拍了《加油！向前》。", "她读了《谁动了灯？》这本书。", "书很\n薄"],
        ["标题", "\n\n正文完了.", "又一句"],
    ],
)
def test_sentence_ends(parts):
    assert [sentence.text for sentence in sentences(ZH("".join(parts))[:])] == parts


def test_spans_are_exact_under_any_segmentation():
    generator, text = random.Random(0), "这座桥由一家丹麦公司在去年建成"
    for _ in range(200):
        doc = segmented(text, generator)
        start, end = sorted(generator.sample(range(len(text) + 1), 2))
        span = span_at(doc, start, end)
        assert (span.text, span.start_char, span.end_char) == (text[start:end], start, end)
        assert [token.text for token in by_character([doc])[0]] == list(text)


def test_stored_relations_keep_their_characters_when_tokens_merge():
    doc = ZH("这是一座桥")
    storage.write(doc, [make_relation(doc, "这 | 是 | 一座桥")])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:3])
    packed = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (loaded,) = DocBin().from_bytes(packed).get_docs(spacy.Vocab())
    assert [row["triples"] for row in dicts(loaded)] == [[["这", "是", "一座桥"]]]


def test_the_english_model_reports_chinese(nlp):
    with pytest.warns(UserWarning, match="--lang zh"):
        doc = nlp("渔民在港口捕获了一条鲨鱼。\n\nOwls hunt voles.")
    assert [relation.triples[0] for relation in doc._.relations] == [("Owls", "hunt", "voles")]
