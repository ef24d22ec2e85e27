import hashlib
import json
import random
from collections import Counter

import pytest
import spacy
import srsly
from openpyxl import Workbook
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.corpora import held_out
from spacy_quore.corpora.benchmarks import read_benchie
from spacy_quore.corpora.chinese import coer, saoke, splits, texts
from spacy_quore.corpora.chinese.contexts import fact, merge
from spacy_quore.corpora.chinese.locate import closest, occurrences
from spacy_quore.corpora.chinese.tags import read_tagged
from spacy_quore.corpora.held_out import HeldOut
from spacy_quore.queries import Context

nlp = spacy.blank("zh")


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def readings(contexts):
    """Each query as "arguments: relation"."""
    return [
        ": ".join(" ".join(text[a:b] for a, b in spans) for spans in query[1:])
        for text, _, queries in contexts
        for query in queries
    ]


@pytest.fixture
def read(tmp_path):
    def run(reader, content):
        path, dropped = tmp_path / "corpus", Counter()
        path.write_text(content, encoding="utf-8")
        return list(reader(path, dropped)), dropped

    return run


def natural(text, subject, predicate, objects, time="_", place="_"):
    record = {"subject": subject, "predicate": predicate, "object": objects, "qualifier": "_"}
    return {"natural": text, "logic": [record | {"time": time, "place": place}]}


def tags(text, roles, dash):
    found = ["O"] * len(text)
    for role, string in roles:
        for start, end in occurrences(text, string):
            found[start:end] = [f"B{dash}{role}"] + [f"I{dash}{role}"] * (end - start - 1)
    return found


def tagged(text, subject, relation, target):
    roles = zip(("E1", "R", "E2"), (subject, relation, target), strict=True)
    return {"sentence": text, "label": " ".join(tags(text, roles, "-"))}


def block(text, *parts):
    found = tags(text, zip("SRO", parts, strict=True), "")
    return "".join(f"{c}\t{tag}\n" for c, tag in zip(text, found, strict=True)) + "\n"


def multi(text, subject, relation, target):
    return {
        "text": text,
        "sro_list": [{"subject": subject, "relation": relation, "object": target}],
    }


def xml(text, subject, target, *mentions):
    pieces = "".join(f"<mention>{mention}</mention>" for mention in mentions)
    return (
        f"<doc><relation><origin_text>\ufeff{text}</origin_text><entity_pair>"
        f"<argument>{subject}</argument><argument>{target}</argument></entity_pair>"
        f"<relation_phrase>{pieces}<mention/></relation_phrase></relation></doc>"
    )


@pytest.mark.parametrize(
    "row, expected",
    [
        (natural("小镇深受海风影响。", "小镇", "深受X影响", ["海风"]), ["小镇 海风: 深受 影响"]),
        (natural("他把书交给老师。", "他", "把X交给Y", ["书", "老师"]), ["他 书 老师: 把 交给"]),
        (natural("诊所用X光查骨折。", "诊所", "用X光查", ["骨折"]), ["诊所 骨折: 用X光查"]),
        (natural("他买梨和桃。", "他", "买X", ["[梨|桃]"]), ["他 梨: 买", "他 桃: 买"]),
        (
            natural("书店去年在苏州开业。", "书店", "开业", ["_"], "去年", "在苏州"),
            ["书店 去年 在苏州: 开业"],
        ),
    ],
)
def test_saoke(read, row, expected):
    contexts, dropped = read(saoke.read_saoke, lines(row))
    assert (readings(contexts), len(contexts), dropped) == (expected, 1, {})


@pytest.mark.parametrize(
    "parts, reason",
    [
        (("阿青", "ISA", ["木匠"]), "symbolic predicate"),
        (("_", "修", ["门"]), "no subject"),
        (("阿青", "修", ["_"]), "only one argument"),
        (("阿青", "修", ["窗"]), "argument not in the text"),
        (("阿青", "拆X", ["门"]), "relation not in the text"),
        (("阿青", "修门", ["门"]), "parts overlap"),
    ],
)
def test_saoke_counts_what_it_drops(read, parts, reason):
    assert read(saoke.read_saoke, lines(natural("木匠阿青修门。", *parts))) == ([], {reason: 1})


def test_lists_nest_and_plain_brackets_stay():
    assert saoke.expand("[红|[深|浅]蓝]色") == ["红色", "深蓝色", "浅蓝色"]
    assert saoke.expand("注[1]") == ["注[1]"]


def test_a_repeated_first_fact_string_is_one_span(read):
    content = block("猫捉鼠， 猫捉鸟", "猫", "捉", "鸟") + block("木匠阿青", "阿青", "ISA", "木匠")
    content += "猫\tIS\n"
    (context,), dropped = read(saoke.read_first_facts, content)
    assert context.queries[0][1:] == (((5, 6), (7, 8)), ((6, 7),))
    assert dropped == {"relation not in the text": 1, "broken tags": 1}


def test_tagged_rows_of_a_sentence_are_one_context(read):
    rows = [tagged("猫捉鼠和鸟", "猫", "捉", target) for target in ("鼠", "鸟", "鸟", "鱼")]
    (context,), dropped = read(read_tagged, lines(*rows))
    assert readings([context]) == ["猫 鼠: 捉", "猫 鸟: 捉"]
    assert context.arguments == ((0, 1), (2, 3), (4, 5))
    assert len({query.id for query in context.queries}) == 2
    assert dropped == {"repeat": 1, "argument is not one span": 1}


def test_coers_forms_give_the_same_context(read):
    text = "甲队向乙队发出了邀请"
    indexed = {"token": text, "e1": [0, 1], "e2": [3, 4], "pred": [5, 6, 8, 9]}
    contexts, _ = read(coer.read_indexed, lines(indexed))
    assert readings(contexts) == ["甲队 乙队: 发出 邀请"]
    assert read(coer.read_coer, xml(text, "甲队", "乙队", "发出", "邀请"))[0] == contexts
    row = multi(text, "甲队", "发出邀请", "乙队")
    assert read(coer.read_multi_triple, lines(row))[0] == contexts


def test_a_repeated_name_is_taken_before_its_verb(read):
    row = multi("阿青也修门，阿青很忙", "阿青", "修", "门")
    (context,), _ = read(coer.read_multi_triple, lines(row))
    assert context.arguments == ((0, 2), (4, 5))


def test_the_longest_relation_of_a_pair_stays():
    dropped, text = Counter(), "甲已经战胜乙"
    rivals = [fact(text, [(0, 1), (5, 6)], [span]) for span in ((3, 5), (1, 5))]
    assert readings(merge(rivals, dropped)) == ["甲 乙: 已经战胜"]
    assert dropped == {"second relation for the same arguments": 1}


@pytest.mark.parametrize("reader", [saoke.read_saoke, coer.read_coer, coer.read_indexed])
def test_a_file_in_another_format_is_named(read, reader):
    with pytest.raises(ValueError, match="corpus is not"):
        read(reader, lines({"other": 1}))


@pytest.mark.parametrize("seed", range(20))
def test_parts_cut_from_a_text_are_found_again_without_overlap(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("山水云", k=16))
    edges = sorted(rng.sample(range(17), 6))
    parts = [text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    rng.shuffle(parts)
    found = closest(occurrences(text, part) for part in parts)
    assert [text[a:b] for a, b in found] == parts
    assert len({i for span in found for i in range(*span)}) == len("".join(parts))


def test_the_filter_ignores_width_and_spaces_and_looks_inside_chinese_passages():
    tests = HeldOut(["他 买 了 ３ 本 书 。", "山上有座庙。庙里有口钟。"])
    assert not tests.admits(nlp("下雨了。他买了3本书！"))
    assert not tests.admits(nlp("庙里有口钟"))
    assert tests.admits(nlp("他买了4本书。"))


def test_benchies_garbled_header_starts_no_fact(tmp_path):
    path = tmp_path / "gold.txt"
    rows = ["sent_id:12\t猫 捉 鼠", "12--> Cluster 1:", "猫 --> 捉 --> 鼠", "1 2 :"]
    path.write_text("\n".join([*rows, "鼠 --> 怕 --> 猫"]), encoding="utf-8")
    assert read_benchie(path) == {"猫 捉 鼠": [[("猫", "捉", "鼠"), ("鼠", "怕", "猫")]]}


def standoff(source, text, split):
    relation = {"arguments": [[0, 1], [2, 3]], "slots": [[[1, 2]]]}
    digest = hashlib.sha1(text.encode()).hexdigest()[:12]
    return {"source": source, "sha1": digest, "split": split, "relations": [relation]}


@pytest.fixture
def assets(tmp_path, monkeypatch):
    """Every sentence is subject, verb and object, of one character each."""

    def rows(make, *sentences):
        return [make(text, *text[:3]) for text in sentences]

    def indexed(text, *_):
        return {"token": text, "e1": [0], "pred": [1], "e2": [2]}

    downloads = {
        texts.SAOKE_TEST: lines(*rows(tagged, "猫捉鼠。")),
        texts.SAOKE_DEV: lines(*rows(tagged, "羊吃草。")),
        texts.FIRST_FACTS[0]: "".join(rows(block, "猫捉鼠！", "牛耕田。", "马拉车。", "羊吃草")),
        texts.FIRST_FACTS[1]: "".join(rows(block, "蜂采蜜。")),
        texts.FIRST_FACTS[2]: "",
        texts.COER_TAGGED: lines(*rows(tagged, "甲胜乙和丙")),
        texts.COER_INDEXED[0]: lines(*rows(indexed, "丁胜戊")),
        texts.COER_INDEXED[1]: lines(*rows(indexed, "丁胜戊", "己胜庚")),
        texts.COER_MULTI_DEV: lines(*rows(multi, "辛胜壬")),
        texts.COER_MULTI_TRAIN: lines(multi("甲胜乙和丙", *"甲胜丙"), *rows(multi, "子胜丑")),
        texts.COER_XML: xml("寅胜卯", *"寅卯胜"),
        "aprcoie/data_att.json": json.dumps([{"sentence": "厂长老周"}]),
        "benchie/sample300_zh.txt": "蜂 采 蜜 。",
    }
    files = {f"downloads/{name}": content for name, content in downloads.items()}
    files["regression_inputs.txt"] = "鸟筑巢。\n"
    files["model-labelled/some.zh.jsonl"] = lines(
        standoff(f"{texts.FIRST_FACTS[0]}:3", "马拉车。", "test"),
        standoff(f"{texts.FIRST_FACTS[0]}:1", "猫捉鼠！", "train"),
        standoff(f"{texts.COER_MULTI_TRAIN}:2", "子胜丑", "train"),
        {"text": "下雨了。", "split": "dev", "relations": []},
    )
    folder = tmp_path / "assets"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    book = Workbook()
    for row in (["tag", "text"], [1, "校长老林"], [0, "校长老林"], [0, "鸟筑巢"]):
        book.active.append(row)
    (folder / "downloads/zh-spo-titles").mkdir()
    book.save(folder / "downloads/zh-spo-titles/spo.xlsx")
    # The English benchmarks are empty.
    english = {name: "" for name in held_out._TABLES if name not in downloads}
    english |= dict.fromkeys(
        ["re-oie2016/Re-OIE2016.json", "quore-lsoie-wiki/LS_WIKI_TEST_QM.json"], "{}"
    )
    for name, content in english.items():
        (folder / "downloads" / name).parent.mkdir(exist_ok=True)
        (folder / "downloads" / name).write_text(content)
    monkeypatch.setattr(held_out, "read_knowledgenet", lambda downloads: [])
    return folder


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.output


def docs(path):
    return list(DocBin().from_disk(path).get_docs(nlp.vocab))


def test_convert_chinese_splits_by_sentence(assets, tmp_path):
    run("convert-chinese", tmp_path, "--assets", assets)
    found = {
        f"{corpus}/{name}": readings(
            map(Context.from_doc, docs(tmp_path / corpus / f"{name}.spacy"))
        )
        for corpus in splits.RECIPES
        for name in ("train", "dev", "test")
    }
    assert found == {
        "coer/train": ["己 庚: 胜", "寅 卯: 胜", "子 丑: 胜"],
        "coer/dev": ["辛 壬: 胜"],
        "coer/test": ["丁 戊: 胜", "甲 乙: 胜", "甲 丙: 胜"],
        "saoke/train": ["牛 田: 耕"],
        "saoke/dev": ["羊 草: 吃"],
        "saoke/test": ["猫 鼠: 捉"],
    }
    dropped = srsly.read_json(tmp_path / "saoke/counts.json")["dropped"]
    assert dropped == {"dev or test sentence": 2, "held-out sentence": 2}


def test_the_full_corpora_add_only_to_train(assets, tmp_path):
    (assets / "full").mkdir()
    rows = [natural("猫捉鼠。", "鼠", "捉", ["猫"]), natural("蚕吐丝。", "蚕", "吐", ["丝"])]
    (assets / "full/SAOKE_DATA.json").write_text(lines(*rows), encoding="utf-8")
    (assets / "full/COER.xml").write_text(xml("辰胜巳", *"辰巳胜"), encoding="utf-8")
    assert run("convert-chinese", tmp_path, "--assets", assets).count("Adding") == 2
    assert [doc.text for doc in docs(tmp_path / "saoke/train.spacy")] == ["牛耕田。", "蚕吐丝。"]
    assert docs(tmp_path / "coer/train.spacy")[-1].text == "辰胜巳"
    assert readings(map(Context.from_doc, docs(tmp_path / "saoke/test.spacy"))) == ["猫 鼠: 捉"]


def test_convert_writes_labelled_and_unlabelled_chinese(assets, tmp_path):
    run("convert-labelled", tmp_path, "--assets", assets, "--lang", "zh", "--unlabelled")
    found = {path.stem: [doc.text for doc in docs(path)] for path in tmp_path.glob("*.spacy")}
    assert found == {
        "train": ["子胜丑"],
        "dev": ["下雨了。"],
        "dev-written": ["下雨了。"],
        "test": ["马拉车。"],
        "unlabelled": ["牛耕田。", "羊吃草", "辛胜壬", "己胜庚", "寅胜卯", "校长老林", "厂长老周"],
    }
    (relation,) = storage.read(docs(tmp_path / "train.spacy")[0])
    assert list(relation.triples) == [("子", "胜", "丑")]
    assert not any(doc.user_data for doc in docs(tmp_path / "unlabelled.spacy"))


def test_convert_refuses_a_language_without_labels(assets, tmp_path):
    result = CliRunner().invoke(app, ["convert-labelled", str(tmp_path), "--assets", str(assets)])
    assert result.exit_code == 1
    assert "*.en.jsonl" in result.output
