import pytest

from spacy_quore.formats.mentions import merge_key


def key(mention):
    return merge_key(mention, f"{mention} came up.")


@pytest.mark.parametrize(
    "mentions",
    [
        ["The bridge", "a bridge", "BRIDGE", "the\n  Bridge", "THE BRIDGE"],
        ["Caf\u00e9", "Cafe\u0301", "CAFÉ"],
        ["ＩＢＭ", "IBM"],
        ["the ﬁrm", "a fi\u00adrm", "firm"],
        ["the lab’s patent", "The lab's patent"],
        ["Straße", "STRASSE"],
        ["US", "the US", "The US"],
        ["the US Army", "US army"],
        ["the mine", "The Mine", "a mine"],
    ],
)
def test_mentions_that_merge(mentions):
    (shared,) = set(map(key, mentions))
    assert shared


def test_names_that_stay_apart():
    names = ["US", "IT", "WHO", "The Who", "10²", "102", "C", "C++", "A", "the", "no trace"]
    names += ["trace", "World War I", "a copper mine", "Toys R Us", "IT staff", "I-95", "theory"]
    names += ["吉他", "土耳其", "那不勒斯", "日本", "本田", "上海", "公司"]
    keys = list(map(key, names))
    assert all(keys) and len(set(keys)) == len(names)


@pytest.mark.parametrize(
    "mention",
    ["It", "it", "us", "I", "We", "themselves", "this", "That", "mine", "someone", "no one"]
    + ["its deck", "Her boat", "these pumps", "that year", "two of them", "the roof of its hall"]
    + ["Ada and I", "the former", "The latter", "the same day", "the others", "both", "here"]
    + ["last year", "他", "她们", "我們", "它的甲板", "这家工厂", "這", "那些零件", "该公司"]
    + ["其产品", "本公司", "对方", "去年", "付劲松和他的同事", "", "\u200b"],
)
def test_mentions_that_only_point(mention):
    assert key(mention) is None


def test_capitals_tell_nothing_in_a_sentence_of_capitals():
    sentence = "IT LENT ITS CRANE TO US AND TO THE US."
    assert [merge_key(m, sentence) for m in ("IT", "ITS CRANE", "US")] == [None] * 3
    assert merge_key("THE US", sentence) == key("US")
    assert merge_key("IT", "IT是一个行业。") == key("IT")
