"""The QuORE paper's English corpora, and Algorithm 1."""

import hashlib
import io
import tarfile
from collections import Counter
from random import Random

import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_quore.cli import app
from spacy_quore.corpora.downloads import Asset, fetch
from spacy_quore.corpora.paper import splits
from spacy_quore.corpora.paper.contexts import NOT_A_SPAN, in_lsoie_style
from spacy_quore.corpora.paper.lsoie import read_lsoie_conll, read_lsoie_indexed, read_lsoie_strings
from spacy_quore.corpora.paper.negatives import add_negatives
from spacy_quore.corpora.paper.openie4 import read_span_oie, read_tupleinf
from spacy_quore.corpora.paper.placing import occurrences, place, word_offsets
from spacy_quore.corpora.paper.propbank import read_propbank
from spacy_quore.corpora.paper.qasrl import read_qasrl
from spacy_quore.corpora.paper.quore_json import read_quore_json
from spacy_quore.nn.tuples import overlap
from spacy_quore.queries import Context, GoldQuery


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else srsly.json_dumps(content), "utf-8")
    return path


def read(reader, *paths, **options):
    dropped = Counter()
    return list(reader(*paths, dropped, **options)), dropped


def strings(contexts):
    """The arguments and then the relation of each query."""
    return [
        [context.text[start:end] for start, end in query.arguments + query.spans]
        for context in contexts
        for query in context.queries
    ]


def passage(text, arguments, *queries):
    pairs = [
        {"query_id": name, "arg_pair": pair, "answer": {"spans": spans}}
        for name, pair, spans in queries
    ]
    return {"passage": text, "args": arguments, "qa_pairs": pairs}


def question(*answers, aux="_", source="turk-1"):
    """answers: Each judge's span, or None from one who rejects the question."""
    judgments = [
        {"isValid": True, "spans": [span]} if span else {"isValid": False} for span in answers
    ]
    return {
        "answerJudgments": judgments,
        "questionSlots": {"aux": aux},
        "questionSources": [source],
    }


def qasrl_line(text, verb, *questions, name="TQA:1"):
    entry = {"verbIndex": verb, "questionLabels": {str(n): q for n, q in enumerate(questions)}}
    row = {"sentenceId": name, "sentenceTokens": text.split(), "verbEntries": {str(verb): entry}}
    return srsly.json_dumps(row) + "\n"


def conll(text, tags):
    rows = enumerate(zip(text.split(), tags.split(), strict=True))
    return "".join(f"{n}\t{word}\tverb\t[1]\t1\t1\t2\t{tag}\n" for n, (word, tag) in rows) + "\n"


def markdown(sentence, *rows):
    table = "".join(f"| {score} | {parts} |\n" for score, parts in rows)
    return f"****\n> {sentence}\n\n| Confidence | Tuple |\n| --- | --- |\n{table}\n"


def archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as packed:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            packed.addfile(member, io.BytesIO(content.encode()))
    return path


def test_a_part_is_found_as_whole_words():
    assert occurrences("Pirates rate the rate-card", "rate") == [(8, 12)]
    assert occurrences("Pirates, ahoy", "Pirates") == [(0, 7)]
    assert occurrences("Pirates", "rate") == []
    assert occurrences("海盗来了", "海盗", inside_words=True) == [(0, 2)]
    assert occurrences("Pirates", " ") == []


def test_repeated_parts_are_placed_on_their_own_words():
    random = Random(0)
    for _ in range(200):
        words = random.choices(["oak", "elm", "oaks", "ash"], k=random.randint(3, 30))
        text = " ".join(words)
        parts = random.sample(words, 3)
        placed = place([occurrences(text, part) for part in parts])
        assert [text[start:end] for start, end in placed] == parts
        assert len(set(placed)) == 3
        assert set(placed) <= set(word_offsets(words, [(n, n + 1) for n in range(len(words))]))


def test_lsoie_style_gives_each_word_to_one_part():
    random = Random(0)
    words = list("abcdefghjk")
    for _ in range(500):
        verb = random.randrange(10)
        spans = [tuple(sorted(random.sample(range(11), 2))) for _ in range(3)]
        outcome = in_lsoie_style(words, (verb, verb + 1), spans)
        if outcome != NOT_A_SPAN:
            parts = sorted([outcome.predicate, *outcome.arguments])
            assert all(start < end for start, end in parts)
            assert not any(map(overlap, parts, parts[1:]))


def test_quore_json_keeps_ids_and_argument_order(tmp_path):
    entry = passage(
        " Ida  left Oslo , and much later Bo left Rome . ",
        ["Bo", "Rome"],
        ("AUG_q", [1, 0], []),
        ("q", [0, 1], ["left"]),
    )
    (context,), dropped = read(read_quore_json, write(tmp_path / "a.json", {"p": entry}))
    assert context.text == "Ida left Oslo , and much later Bo left Rome ."
    assert [query.id for query in context.queries] == ["AUG_q", "q"]
    assert strings([context]) == [["Rome", "Bo"], ["Bo", "Rome", "left"]]
    assert context.queries[1].spans[0][0] == context.text.rindex("left")
    assert not dropped


def test_quore_json_finds_arguments_that_are_no_substrings(tmp_path):
    entry = passage(
        "We hope to see it soon , said Al .''",
        ["We hope to it", "Al . ''", "a comet"],
        ("q", [0, 1], ["see"]),
        ("lost", [0, 2], []),
    )
    contexts, dropped = read(read_quore_json, write(tmp_path / "a.json", {"p": entry}))
    assert strings(contexts) == [["We hope to see it", "Al .''", "see"]]
    assert len(contexts[0].arguments) == 2
    assert dropped == {NOT_A_SPAN: 1}


def test_quore_json_reads_relations_of_several_spans(tmp_path):
    entry = passage("小王把书借给小李", ["小王", "书", "小李"], ("q", [0, 1, 2], ["借给", "把"]))
    contexts, _ = read(read_quore_json, write(tmp_path / "a.json", {"p": entry}))
    assert strings(contexts) == [["小王", "书", "小李", "把", "借给"]]


def test_lsoie_conll_puts_arguments_in_sentence_order(tmp_path):
    content = (
        "word_id\tword\tpred\tpred_id\thead_pred_id\tsent_id\trun_id\tlabel\n"
        + conll("In May bees will visit red clover", "A2-B A2-I A0-B P-B P-I A1-B A1-I")
        + conll("Bees hum", "A0-B P-B")
        + conll("Bees fly home today", "A0-B P-B A0-I A1-B")
    )
    contexts, dropped = read(read_lsoie_conll, write(tmp_path / "a.conll", content))
    assert strings(contexts) == [["In May", "bees", "will visit"]]
    assert len(contexts[0].arguments) == 3
    assert dropped == {"fewer than two arguments": 1, NOT_A_SPAN: 1}


def test_lsoie_indices_move_a_repeated_verb_to_its_arguments(tmp_path):
    line = "Ida left Oslo and Bo left Rome\t('left', [1])\t('Bo', [4])\t('Rome', [6])\n"
    (context,), _ = read(read_lsoie_indexed, write(tmp_path / "a.gold", line))
    assert context.queries[0].spans == ((21, 25),)


def test_lsoie_strings_lose_an_auxiliary_that_is_not_written(tmp_path):
    content = (
        "At dawn owls hunt mice . \tmight hunt\towls\tmice\tAt dawn\n"
        "At dawn owls hunt mice . \thunt\towls\tfor mice\n"
    )
    contexts, dropped = read(read_lsoie_strings, write(tmp_path / "a.oie", content))
    assert strings(contexts) == [["At dawn", "owls", "hunt"]]
    assert dropped == {NOT_A_SPAN: 1}


def test_qasrl_gives_a_tuple_for_each_choice_of_longest_answers(tmp_path):
    line = qasrl_line(
        "The old mill can grind oats or rye daily",
        4,
        question([2, 3], [0, 3], [0, 3], aux="can"),
        question([5, 6], [5, 6], [7, 8], [7, 8], [8, 9]),
        question([8, 9], [8, 9], None),
    )
    contexts, dropped = read(read_qasrl, write(tmp_path / "a.jsonl", line))
    assert strings(contexts) == [["The old mill", grain, "can grind"] for grain in ("oats", "rye")]
    assert [len(context.arguments) for context in contexts] == [2, 2]
    assert not dropped


def test_qasrl_counts_what_lsoie_drops(tmp_path):
    first, last = question([0, 1], [0, 1]), question([2, 3], [2, 3])
    content = (
        qasrl_line("They grind oats", 1, first, last)
        + qasrl_line("Mills grind oats", 1, first, question([0, 1], [2, 3]))
        + qasrl_line("Mills grind oats", 1, question(None, [0, 1]))
        + qasrl_line("Mills grind oats", 1, first)
        + qasrl_line("Mills grind oats", 1, first, last, name="Wiki1k:1")
    )
    path = write(tmp_path / "a.jsonl", content)
    contexts, dropped = read(read_qasrl, path, domain="science")
    assert not contexts
    assert list(dropped.values()) == [1, 1, 1, 1]
    assert strings(read(read_qasrl, path, domain="wiki")[0]) == [["Mills", "oats", "grind"]]


def test_a_model_written_question_must_add_a_role(tmp_path):
    line = qasrl_line(
        "Old mills grind oats",
        2,
        question([1, 2], [1, 2], source="model-1"),
        question([3, 4], [3, 4], source="model-1"),
        question([0, 2], [0, 2]),
    )
    contexts, _ = read(read_qasrl, write(tmp_path / "a.jsonl", line))
    assert strings(contexts) == [["Old mills", "oats", "grind"]]


def test_propbank_keeps_the_verbs_of_train_and_dev(tmp_path):
    rows = [
        ("Well", "UH", "- -", "* (ARGM-DIS*)"),
        ("cooks", "NNS", "- -", "* (ARG0*)"),
        ("have", "VBP", "have have.01", "(V*) *"),
        ("baked", "VBN", "bake bake.01", "* (V*)"),
        ("flat", "JJ", "- -", "* (ARG1*"),
        ("bread", "NN", "- -", "* *)"),
    ]
    skeleton = "".join(
        f"d 0 {n} [WORD] {tag} * {sense} {roles}\n" for n, (_, tag, sense, roles) in enumerate(rows)
    )
    words = "# text\n1-2\tfused\t_\n" + "".join(f"{n}\t{r[0]}\t_\n" for n, r in enumerate(rows, 1))
    roles = archive(tmp_path / "roles.tar.gz", {f"x/{n}.xml.gold_skel": skeleton for n in "abc"})
    treebank = archive(
        tmp_path / "words.tar.gz",
        {
            "lists/files.train": "x/a.xml.conllu\n",
            "lists/files.dev": "x/b.xml.conllu\n",
            "x/a.xml.conllu": words,
            "x/b.xml.conllu": words + "7\t!\t_\n",
            "x/c.xml.conllu": words,
        },
    )
    contexts, dropped = read(read_propbank, roles, treebank)
    assert strings(contexts) == [["cooks", "flat bread", "baked"]]
    assert dropped == {"the verb is be or an auxiliary": 1, "the treebank has other words": 2}


def test_an_optional_archive_is_fetched_whole(tmp_path):
    data = archive(tmp_path / "mirror/x/a.tar.gz", {"a": "words"}).read_bytes()
    asset = Asset("x/a.tar.gz", hashlib.md5(data).hexdigest(), "x/a.tar.gz", "")
    fetch(asset, tmp_path / "downloads", mirror=tmp_path / "mirror")
    assert (tmp_path / "downloads/x/a.tar.gz").read_bytes() == data


def test_tupleinf_keeps_confident_binary_spans(tmp_path):
    content = markdown(
        "Ann says frogs sleep in mud (often).",
        (0.95, "Context(Ann says,List([0, 8))):(frogs; sleep; L:in mud (often))"),
        (0.93, "(Ann; says; frogs sleep in mud)"),
        (0.92, "(Ann; says; frogs sleep in mud)"),
        (0.89, "(frogs; sleep; in mud)"),
        (0.91, "(frogs; sleep; )"),
        (0.91, "(frogs; sleep; in mud; often)"),
        (0.91, "(frogs; [be] in; mud)"),
    )
    contexts, dropped = read(read_tupleinf, write(tmp_path / "a.md", content))
    assert len(contexts) == 1
    assert strings(contexts) == [
        ["frogs", "in mud (often)", "sleep"],
        ["Ann", "frogs sleep in mud", "says"],
    ]
    assert dropped == {
        "confidence below 0.9": 1,
        "not two arguments": 2,
        "repeats a tuple": 1,
        NOT_A_SPAN: 1,
    }


def span_oie(text):
    subject, relation, object_ = text.split()[:3]
    row = {"score": 0.97, "arg0": subject, "relation": relation, "args": [object_]}
    return {"sentence": text, "tuples": [row, row | {"args": []}]}


def test_span_oie(tmp_path):
    path = write(tmp_path / "a.json", [span_oie("Frogs eat flies .")])
    contexts, dropped = read(read_span_oie, path)
    assert strings(contexts) == [["Frogs", "flies", "eat"]]
    assert dropped == {"not two arguments": 1}


@pytest.mark.parametrize(
    "reader",
    [
        read_quore_json,
        read_lsoie_conll,
        read_lsoie_indexed,
        read_lsoie_strings,
        read_qasrl,
        read_span_oie,
        read_tupleinf,
    ],
)
def test_a_wrong_or_missing_file_is_named(reader, tmp_path):
    with pytest.raises(ValueError, match=r"odd\.txt is not"):
        read(reader, write(tmp_path / "odd.txt", '{"a": 1}\n'))
    with pytest.raises(FileNotFoundError, match=r"absent\.txt is missing"):
        read(reader, tmp_path / "absent.txt")


ANN, BO, CY = (0, 3), (8, 10), (15, 17)
MEETING = Context("Ann met Bo and Cy", (ANN, BO, CY), (GoldQuery("q", (ANN, BO), ((4, 7),)),))


def test_the_draw_is_uniform_over_unrelated_pairs_and_nothing():
    drawn = Counter()
    for context in add_negatives([MEETING] * 6000, seed=0):
        assert context.queries[0] == MEETING.queries[0]
        drawn[context.queries[1:]] += 1
    pairs = [(BO, ANN), (ANN, CY), (CY, ANN), (BO, CY), (CY, BO)]
    assert set(drawn) == {(), *((GoldQuery("AUG_q", pair, ()),) for pair in pairs)}
    assert all(900 < count < 1100 for count in drawn.values())


def test_the_draw_is_seeded():
    first, same, other = (list(add_negatives([MEETING] * 50, seed=seed)) for seed in (1, 1, 2))
    assert first == same != other


def test_a_related_pair_is_no_negative_at_another_place():
    context = MEETING._replace(text="Ann met Bo and Bo")
    added = [c._replace(queries=c.queries[1:]) for c in add_negatives([context] * 50, seed=0)]
    assert set(map(tuple, strings(added))) == {("Bo", "Ann")}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (GoldQuery("q", (ANN, BO, CY), ((4, 7),)), "only for binary"),
        (GoldQuery("q", (ANN, BO), ()), "negatives already"),
    ],
)
def test_only_plain_binary_corpora_are_augmented(query, message):
    with pytest.raises(ValueError, match=message):
        list(add_negatives([MEETING._replace(queries=(query,))], seed=0))


def sentences(verb, count):
    return [f"Team{n} {verb} lot{n} today ." for n in range(count)]


@pytest.fixture
def assets(tmp_path, monkeypatch):
    """Tiny sources, of which each training one holds a test sentence."""
    monkeypatch.setattr(splits, "WIKI_DEV_SENTENCES", 2)
    monkeypatch.setattr(splits, "SCIENCE_DEV_SENTENCES", 2)
    monkeypatch.setattr(splits, "OPENIE4_CONTEXTS", {"test": 2, "dev": 2, "train": 5})
    monkeypatch.setattr(splits, "TUPLEINF_PARTS", [1])
    monkeypatch.setattr(splits, "benchmark_sentences", lambda downloads: [])
    leak, science_leak = "Cranes lift steel today .", "Roots draw water today ."
    wiki, science = [*sentences("sold", 6), leak], [*sentences("weighed", 6), science_leak]
    positive, negative = ("q", [0, 1], ["lift"]), ("AUG_q", [1, 0], [])
    subject, object_, time = (question([n, n + 1], [n, n + 1]) for n in (0, 2, 3))
    files = {
        "lsoie/lsoie_wiki_joint_dev.gold": "".join(
            f"{text}\t('', [1])\t('', [0])\t('', [2])\n" for text in wiki
        ),
        "lsoie/science_eval.oie": f"{science_leak} \tdraw\tRoots\twater\n",
        "lsoie/lsoie_sci_test.txt": (
            f"{science_leak}\tdraw\twater\tRoots\n{leak}\tlift\tCranes\tsteel\n"
        ),
        "qasrl-bank/orig-dev.jsonl": "".join(qasrl_line(t, 1, subject, object_) for t in science),
        "qasrl-bank/expanded-dev.jsonl": "".join(qasrl_line(t, 1, subject, time) for t in science),
        "qasrl-bank/dense-dev.jsonl": "".join(qasrl_line(t, 1, subject, object_) for t in wiki),
        "quore-lsoie-wiki/LS_WIKI_TEST_QM.json": {
            "p": passage(leak, ["Cranes", "steel"], positive)
        },
        "quore-lsoie-wiki/LS_WIKI_TEST_QM_aug_slim.json": {
            "p": passage(leak, ["Cranes", "steel"], positive, negative)
        },
        "tupleinf/8thgr_pt1.md": "".join(
            markdown(text, (0.95, f"({'; '.join(text.split()[:3])})"))
            for text in sentences("mowed", 10)
        ),
    }
    for name, content in files.items():
        write(tmp_path / "assets/downloads" / name, content)
    return tmp_path / "assets"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def load(path):
    docs = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    return [Context.from_doc(doc) for doc in docs]


def test_the_commands_write_splits_that_share_no_sentence(assets, tmp_path):
    output = tmp_path / "paper"
    result = run("convert-paper", output, "--assets", assets)
    assert result.exit_code == 0, result.output
    assert "skips PropBank" in result.output
    texts = {
        part: {context.text for path in output.glob(f"*/{part}.spacy") for context in load(path)}
        for part in ("train", "dev", "test")
    }
    assert sum(map(len, texts.values())) == len(set.union(*texts.values())) == 23
    assert strings(load(output / "lsoie_sci/test.spacy")) == [["Roots", "water", "draw"]]
    assert {row[1] for row in strings(load(output / "pretraining/train.spacy"))} == {"today"}
    counts = srsly.read_json(output / "counts.json")
    train = counts["kept"]["lsoie_wiki/train"]["queries"]
    assert train + sum(counts["dropped"]["lsoie_wiki/train"].values()) == 14

    assert run("add-negatives", output / "lsoie_wiki", tmp_path / "aug").exit_code == 0
    assert load(tmp_path / "aug/test.spacy") == load(output / "lsoie_wiki/test-augmented.spacy")
    plain = load(output / "lsoie_wiki/train.spacy")
    assert load(tmp_path / "aug/train.spacy") == list(add_negatives(plain, seed=0))


def test_full_training_sets_replace_the_stand_ins(assets):
    entry = passage("Goats climb rocks .", ["Goats", "rocks"], ("q", [0, 1], ["climb"]))
    write(assets / "full/LS_WIKI_TRAIN_QM.json", {"p": entry})
    tags = "A0-B P-B A1-B O O"
    content = conll("Ants carry seeds home .", tags) + conll("Roots draw water today .", tags)
    write(assets / "full/lsoie_science_train.conll", content)
    write(assets / "full/structured_data.json", list(map(span_oie, sentences("dug", 9))))
    corpora = splits.build_corpora(assets)
    assert strings(corpora.splits["lsoie_wiki/train"]) == [["Goats", "rocks", "climb"]]
    assert strings(corpora.splits["lsoie_sci/train"]) == [["Ants", "seeds", "carry"]]
    assert {row[2] for row in strings(corpora.splits["openie4/train"])} == {"dug"}
    assert sum("in place of" in note for note in corpora.notes) == 3


def test_a_full_dev_set_needs_its_training_set(assets):
    write(assets / "full/lsoie_wiki_dev.conll", conll("Ants carry seeds", "A0-B P-B A1-B"))
    with pytest.raises(ValueError, match=r"lsoie_wiki_train\.conll"):
        splits.build_corpora(assets)


def test_add_negatives_keeps_annotation_and_refuses_bad_input(tmp_path):
    nlp = spacy.blank("en")
    doc = MEETING.to_doc(nlp)
    doc.cats["kept"] = 1.0
    good, bare, output = (tmp_path / f"{name}.spacy" for name in ("good", "bare", "out"))
    DocBin(docs=[doc], store_user_data=True).to_disk(good)
    DocBin(docs=[nlp("No queries")]).to_disk(bare)
    assert "no gold queries" in " ".join(run("add-negatives", bare, output).output.split())
    assert "would replace" in run("add-negatives", good, good).output
    assert run("add-negatives", tmp_path, output).exit_code == 1
    assert not output.exists()
    assert run("add-negatives", good, output, "--seed", 3).exit_code == 0
    assert load(output) == list(add_negatives([MEETING], seed=3))
    assert next(DocBin().from_disk(output).get_docs(nlp.vocab)).cats == {"kept": 1.0}
