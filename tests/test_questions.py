import json

import pytest
import spacy
from typer.testing import CliRunner

pytest.importorskip("lemminflect")

from spacy_quore.cli import app
from spacy_quore.corpora.questions import Question, convert_questions
from spacy_quore.corpora.questions.answers import find_answer
from spacy_quore.corpora.questions.rules import RULES
from spacy_quore.corpora.questions.words import fold_do

# Each rule's cases, as "question / passage with the answer in braces / tuple".
CASES = {
    "existence": [
        "How many mills are there in Ica? / Ica has {two}. / the number of mills in Ica|is|two"
    ],
    "naming": [
        "What is the name of the dog? / The dog {Rex} ran. / the dog|is called|Rex",
        "What is another word for maize? / Maize, or {corn}. / maize|is also called|corn",
    ],
    "role": ["What is the capital of Peru? / {Lima} governs Peru. / Lima|is the capital of|Peru"],
    "identity": ["Who was the first pilot? / Pilot {Ada} led. / the first pilot|was|Ada"],
    "likeness": ["What is the soil like? / The soil is {sandy}. / the soil|is|sandy"],
    "counted_members": ["How many pilots are women? / {Six} women fly. / Six pilots|are|women"],
    "subject_and_preposition": [
        "Who moved to Lima? / {Ada} is in Lima. / Ada|moved to|Lima",
        "What grows in Peru? / Peru has {potatoes}. / potatoes|grow in|Peru",
    ],
    "subject_and_object": [
        "Who tried to sell the mill? / {Ada} listed the mill. / Ada|tried to sell|the mill",
        "Who won the race in Peru? / {Ada} won the race. / Ada|won|the race",
        "Whose ship won the race? / The race went to {Ada}. / Ada's ship|won|the race",
    ],
    "subject_alone": [
        "who was arrested / Police arrested {Ben}. / Ben|was|arrested",
        "How many people died? / {Nine} died. / the number of people that died|was|Nine",
    ],
    "action": ["What did Ada do? / Ada chose to {sell the mill}. / Ada|sold|the mill"],
    "reported_identity": [
        "What did Ada say was the cause? / Ada blamed {frost}. / Ada|said the cause was|frost"
    ],
    "preposition_object": [
        "Who did Ada sell the mill to? / {Ben} got Ada's mill. / Ada|sold the mill to|Ben",
        "In what year was the mill built? / A mill rose {in 1820}. / the mill|was built in|1820",
        "Ada moved to which city? / Ada chose {Lima}. / Ada|moved to|Lima",
    ],
    "time": [
        "When did Einstein emigrate to the US? / Einstein left in {1933}. / "
        "Einstein|emigrated to the US in|1933",
        "When did the mill open? / {3 May 1820} saw it open. / the mill|opened on|3 May 1820",
    ],
    "place": ["Where was Ada born? / Ada is from {Lima}. / Ada|was born in|Lima"],
    "reason": [
        "Why did the mill close? / Ada's {debts} shut the mill. / the mill|closed because of|debts",
        "Why didn't Ada leave? / Ada stayed, as {she was ill}. / Ada|did not leave as|she was ill",
    ],
    "manner": [
        "How did Ada reach Lima? / Ada came to Lima by {train}. / Ada|reached Lima by|train"
    ],
    "duration": [
        "How long did Ada stay? / Ada stayed {two years}. / Ada|stayed for|two years",
        "How long did the trip last? / It was a {12-day} trip. / the trip|lasted for|12 days",
    ],
    "degree": ["How tall is the tower? / A tower of {30 metres}. / the tower|is|30 metres tall"],
    "amount": [
        "How many ships did Ada buy? / Ada got {four}. / Ada|bought|four ships",
        "How much did the bell weigh? / A bell of {40} kg. / the bell|weighed|40 kg",
    ],
    "statement": ["Ada bought what? / Ada got a {ship}. / Ada|bought|a ship"],
    "direct_object": [
        "What does the mill produce? / The mill sells {flour}. / the mill|produces|flour",
        "What did Ada use to cut the glass? / Ada had a {saw}. / Ada|used|a saw",
    ],
}


@pytest.fixture(scope="module")
def parser():
    return pytest.importorskip("en_core_web_sm").load(exclude=["ner"])


def ask(text: str, marked: str) -> Question:
    offsets = marked.index("{"), marked.index("}") - 1
    return Question("q", text, marked.replace("{", "").replace("}", ""), offsets)


def run(*arguments: object):
    result = CliRunner().invoke(app, ["questions", *map(str, arguments)])
    return result.exit_code, " ".join(result.output.split())


@pytest.fixture
def squad(tmp_path):
    asked = [
        {
            "id": "a",
            "question": "Where was Zoë born?",
            "answers": [{"text": "Lima", "answer_start": 22}],
        },
        {"id": "b", "question": "Who is Ben?", "answers": [], "is_impossible": True},
    ]
    paragraph = {"context": "It rains. Zoë is from Lima.", "qas": asked}
    path = tmp_path / "squad.json"
    path.write_text(json.dumps({"data": [{"paragraphs": [paragraph]}]}))
    return path


def test_every_rule_has_a_case():
    assert list(CASES) == [rule.__name__ for rule in RULES]


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule in CASES for case in CASES[rule]])
def test_rule(parser, rule, case):
    text, passage, expected = case.split(" / ")
    [item] = convert_questions([ask(text, passage)], parser).tuples
    assert (item.rule, f"{item.subject}|{item.relation}|{item.object}") == (rule, expected)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (Question("q", "Who won?", "Ada won.", None), "unanswerable"),
        (Question("q", "Who won?", "Ada won.", (5, 50)), "bad_offsets"),
        (Question("q", "Who won?", "Ada won.", (7, 8)), "bad_offsets"),
        (ask(f"Who won the {'very ' * 12}long race?", "{Ada} won."), "too_long"),
        (ask("Did Ada win?", "Ada {won}."), "no_question_word"),
        (ask("", "Ada {won}."), "no_question_word"),
        (ask("What?", "Ada {won}."), "no_clause"),
        (ask("How is the tower?", "The tower is {old}."), "no_rule"),
        (ask("What did he buy?", "He bought {a ship}."), "pronoun_subject"),
        (ask("What did Ada buy?", "Ben bought {a ship} to buy time."), "sentence_off_topic"),
        (ask("Who won the race?", "A race was won. It was {Ada}."), "sentence_off_topic"),
    ],
)
def test_dropped(parser, question, reason):
    conversion = convert_questions([question], parser)
    assert (conversion.tuples, conversion.dropped) == ([], {reason: 1})


def test_length_limit_and_coverage(parser):
    asked = [
        ask("Who won the long race?", "{Ada} won the race."),
        ask("Did Ada win?", "Ada {won}."),
    ]
    assert convert_questions(asked, parser, max_length=22).coverage == 0.5
    assert convert_questions(asked, parser, max_length=21).dropped["too_long"] == 1
    assert convert_questions([], parser).coverage == 0


def test_pipeline_without_a_parser():
    with pytest.raises(ValueError, match="does not set TAG"):
        convert_questions([ask("Who won?", "{Ada} won.")], spacy.blank("en"))


@pytest.mark.parametrize(
    ("auxiliary", "verb", "expected"),
    [
        ("did", "leave", "left"),
        ("does", "carry", "carries"),
        ("do", "go", "go"),
        ("did", "found", "founded"),
        ("did", "bought", "bought"),
    ],
)
def test_fold_do(auxiliary, verb, expected):
    assert fold_do(auxiliary, verb) == expected


@pytest.mark.parametrize(
    ("passage", "text", "sentence"),
    [
        (
            "It rained. Dr. A. Ash met {Ben} in the U.S. Navy. Fine.",
            "Ben",
            "Dr. A. Ash met Ben in the U.S. Navy.",
        ),
        ('She said "go." {Ben } left.[3] Fine.', "Ben", "Ben left.[3]"),
        ("A title\n\nIt cost\n${5.50.\n}\nFine.", "$5.50", "It cost $5.50."),
        ("One. It was {Yahoo! Mail} then. Two.", "Yahoo! Mail", "It was Yahoo! Mail then."),
        ("Élan. Émile saw the {mill (old}).", "the mill (old)", "Émile saw the mill (old)."),
        ('Ben said {"never."} Fine.', "never", 'Ben said "never."'),
    ],
)
def test_answer_and_its_sentence(passage, text, sentence):
    question = ask("", passage)
    answer = find_answer(question.passage, *question.answer)
    assert (answer.text, answer.sentence) == (text, sentence)


def test_command(parser, squad, tmp_path):
    output = tmp_path / "new" / "tuples.jsonl"
    code, printed = run(squad, "--output", output)
    assert code == 0
    assert "place 1" in printed
    assert "unanswerable 1" in printed
    assert json.loads(output.read_text(encoding="utf-8")) == {
        "id": "a",
        "sentence": "Zoë is from Lima.",
        "subject": "Zoë",
        "relation": "was born in",
        "object": "Lima",
        "rule": "place",
    }


def test_command_without_its_parser(squad, tmp_path):
    code, printed = run(squad, "--output", tmp_path / "out.jsonl", "--parser", "en_absent")
    assert code == 1
    assert "spacy download en_absent" in printed


def test_command_on_an_unknown_format(squad, tmp_path):
    squad.write_text("some prose")
    output = tmp_path / "out.jsonl"
    code, printed = run(squad, "--output", output, "--parser", "blank:en")
    assert code == 1
    assert "no known format" in printed
    assert not output.exists()


def test_command_does_not_overwrite_an_input(squad):
    code, printed = run(squad, "--output", squad)
    assert code == 1
    assert "also an input" in printed
