"""Kinds of fault that users of other extractors report, each on the bundled model.

The inputs are in assets/regression_inputs.txt, which keeps them out of training.
Rows 28 and 30 need a trained pipeline, and are in test_training.py.
"""

import io
import json
import pickle
from itertools import product

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_quore import Result
from spacy_quore.formats.rows import write_json_lines, write_table

from .util import dicts, python, triples

EXACTLY = {
    "3": (
        "The cooperative roasts and ships coffee and cocoa.",
        list(product(["The cooperative"], ["roasts", "ships"], ["coffee", "cocoa"])),
    ),
    "4": ("Copper and tin form bronze.", [("Copper and tin", "form", "bronze")]),
    "5": (
        "The bridge was designed by a Danish firm. Its deck is narrow.",
        [("The bridge", "was designed by", "a Danish firm"), ("Its deck", "is", "narrow")],
    ),
    "6": ("The ferry sails to Gotland.", [("The ferry", "sails to", "Gotland")]),
    "7": (
        "The city replaced the iron pipes that supplied the harbour.",
        [("The city", "replaced", "the iron pipes"), ("the iron pipes", "supplied", "the harbour")],
    ),
    "9": (
        "The courier delivered a crate of spare bearings.",
        [("The courier", "delivered", "a crate of spare bearings")],
    ),
    "12": (
        "The old mill was converted into a public library.",
        [("The old mill", "was converted into", "a public library")],
    ),
    **{
        f"13-{word}": (
            f"{word} kettle boils water quickly.",
            [(f"{word} kettle", "boils", "water")],
        )
        for word in ("This", "The", "That")
    },
    "14": ("THE TENANT MUST RETURN THE KEYS.", [("THE TENANT", "MUST RETURN", "THE KEYS")]),
    "15": (
        "The council plans to start repairing the dam.",
        [("The council", "plans to start repairing", "the dam")],
    ),
    "16": ("A cyclist rode past the brewery.", [("A cyclist", "rode past", "the brewery")]),
    "17": ("The canal links two lakes.", [("The canal", "links", "two lakes")]),
    "17-newline": ("The canal links two lakes.\n", [("The canal", "links", "two lakes")]),
    "17-empty": ("", []),
    "17-blank": ("\n\n", []),
}


STILL_WRONG = {"4": pytest.mark.xfail(reason="the model splits this collective subject")}


@pytest.mark.parametrize(
    "row", [pytest.param(row, marks=STILL_WRONG.get(row, ())) for row in EXACTLY]
)
def test_exact_triples(nlp, row):
    text, expected = EXACTLY[row]
    assert triples(nlp(text)) == expected


def written(writer, relations, document="d"):
    file = io.BytesIO()
    writer([Result(document, relations[0].sentence.doc, relations)], file)
    return file.getvalue().decode()


def exports(relation):
    return json.loads(written(write_json_lines, [relation])), written(write_table, [relation])


def test_row_1_negation_is_kept_everywhere(nlp):
    (relation,) = nlp("The valve does not fit the older pumps.")._.relations
    assert relation.triples == (("The valve", "does not fit", "the older pumps"),)
    row, printed = exports(relation)
    assert relation.negated and row["negated"] and "negated" in printed


def test_row_2_negation_elsewhere_does_not_spread(nlp):
    doc = nlp("After not winning the tender, the yard hired forty welders.")
    (hired,) = [
        r for r in doc._.relations if r.triples[0] == ("the yard", "hired", "forty welders")
    ]
    assert not hired.negated


def test_row_8_an_implied_is_looks_like_any_relation(both):
    doc = both("Tartu, a university town, hosts the archive.")
    rows = {tuple(row["triples"][0]): row for row in json.loads(json.dumps(dicts(doc)))}
    implicit, explicit = (
        rows["Tartu", "is", "a university town"],
        rows["Tartu", "hosts", "the archive"],
    )
    assert implicit["implicit"] and not explicit["implicit"]
    assert implicit.keys() == explicit.keys()
    assert "(Tartu; is; a university town)" in str(doc._.relations)


def test_row_11_reported_content_has_its_source(nlp):
    doc = nlp("The auditor suspects that the supplier forged the invoices.")
    (forged,) = [r for r in doc._.relations if r.label == "forged"]
    assert forged.triples == (("the supplier", "forged", "the invoices"),)
    row, printed = exports(forged)
    assert forged.source.text == row["source"]["text"] == "The auditor"
    assert "source: The auditor" in printed


def test_row_15_a_plan_is_uncertain(nlp):
    assert nlp(EXACTLY["15"][0])._.relations[0].uncertain


def test_row_18_a_repeated_name_is_the_right_mention(nlp):
    target = nlp("Oslo exports fish. Bergen supplies Oslo.")._.relations[1].arguments[1]
    assert (target.start_char, target.end_char) == (35, 39)


@pytest.mark.parametrize("prefix", ["", "🎉 "])
def test_row_19_offsets_hold_beyond_ascii(nlp, prefix):
    text = prefix + "Café Ørn (est. 1990) sells C++ manuals."
    doc = nlp(text)
    (row,) = [row for row in dicts(doc) if row["label"] == "sells"]
    assert [part["text"] for part in row["arguments"]] == ["Café Ørn", "C++ manuals"]
    for part in (*row["arguments"], *row["slots"][0], row["sentence"]):
        assert text[part["start_char"] : part["end_char"]] == part["text"]
        assert doc[part["start_token"] : part["end_token"]].text == part["text"]


def test_row_20_a_relation_knows_its_sentence(nlp):
    relations = nlp("Bees make honey. Cows give milk.")._.relations
    rows = map(json.loads, written(write_json_lines, relations, "farm.txt").splitlines())
    assert [(row["document"], row["sentence"]["text"]) for row in rows] == [
        ("farm.txt", "Bees make honey."),
        ("farm.txt", "Cows give milk."),
    ]


def test_row_21_one_scored_tuple_with_a_view_as_triples(nlp):
    (relation,) = nlp("The museum lent a tapestry to the abbey in May.")._.relations
    assert relation.label == "lent … to … in"
    assert 0.5 < relation.score <= 1
    assert relation.triples == (
        ("The museum", "lent", "a tapestry"),
        ("The museum", "lent a tapestry to", "the abbey"),
        ("The museum", "lent a tapestry in", "May"),
    )


def test_row_22_a_long_document_loses_nothing(nlp):
    filler = "".join(f"The clerk filed {number} reports. " for number in range(2, 2002))
    relations = nlp(filler + "The lighthouse guides trawlers.")._.relations
    assert len(relations) == 2001
    assert relations[-1].triples == (("The lighthouse", "guides", "trawlers"),)
    assert relations[-1].arguments[0].start_char == len(filler)


def test_row_23_the_limit_on_a_long_list_is_reported(nlp):
    kinds = ["red", "blue", "steel", "brass", "small", "large", "old", "new", "cheap", "round"]
    things = (
        "nails screws bolts pipes cables lamps ropes tiles hooks pumps taps saws keys bins mats"
    )
    goods = [f"{kind} {thing}" for kind in kinds for thing in things.split()]
    with pytest.warns(UserWarning, match="overlapping windows"):
        doc = nlp(f"The depot stocks {', '.join(goods)}.")
    assert ("The depot", "stocks", "red nails") in triples(doc)


def test_row_24_an_odd_sentence_leaves_its_neighbours_alone(nlp):
    texts = [
        "Bees make honey.",
        "When it rains, rises and then falls, often ending where",
        "Cows give milk.",
    ]
    first, _, last = nlp.pipe(texts)
    assert [triples(first), triples(last)] == [
        [("Bees", "make", "honey")],
        [("Cows", "give", "milk")],
    ]


def test_row_26_relations_load_in_a_new_process(nlp, tmp_path):
    doc = nlp("Owls hunt voles.")
    assert triples(doc) == [("Owls", "hunt", "voles")]
    (tmp_path / "bytes").write_bytes(doc.to_bytes())
    (tmp_path / "pickle").write_bytes(pickle.dumps(doc))
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "docbin")
    script = """
import json, pickle, spacy_quore
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
spacy_quore.register_extension()
docs = [Doc(Vocab()).from_disk("bytes"), pickle.load(open("pickle", "rb"))]
docs += DocBin().from_disk("docbin").get_docs(Vocab())
print(json.dumps([[relation.to_dict() for relation in doc._.relations] for doc in docs]))
"""
    assert json.loads(python("-c", script, cwd=tmp_path)) == [dicts(doc)] * 3


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_row_27_two_processes_give_the_same(method, tmp_path):
    script = tmp_path / "workers.py"
    script.write_text("""
import multiprocessing, sys, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    nlp = spacy.blank("en")
    nlp.add_pipe("quore_relation")
    nlp.add_pipe("implicit_tuple")
    texts = [f"Ada Lund, a clerk, filed {number} reports in Oslo." for number in range(2, 202)]
    def run(**options):
        return [[r.triples for r in doc._.relations] for doc in nlp.pipe(texts, **options)]
    alone = run()
    print(all(alone), run(n_process=2, batch_size=25) == alone)
""")
    assert python(script, method) == "True True\n"


def test_row_29_a_foreign_extension_is_left_alone(nlp, foreign_extension):
    second = spacy.blank("en")
    second.add_pipe("quore_relation")
    with pytest.raises(ValueError, match="Another package already uses Doc._.foreign"):
        second.add_pipe("quore_relation", name="clash", config={"extension": foreign_extension})
    assert Doc(second.vocab)._.foreign == "theirs"
    second.replace_pipe("quore_relation", "quore_relation", config={"extension": "tuples"})
    doc = second("Owls hunt voles.")
    assert (len(doc._.tuples), doc._.relations) == (1, ())


def test_row_29_being_installed_claims_no_name():
    script = "import spacy; spacy.blank('en'); print(spacy.tokens.Doc.has_extension('relations'))"
    assert python("-c", script) == "False\n"
