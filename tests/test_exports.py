"""Each export is read back by the library that users will open it with."""

import csv
import json
import re
from dataclasses import asdict
from urllib.parse import unquote

import networkx
import pandas
import pytest
import rdflib
import wcwidth
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, RDFS
from spacy.tokens import Doc, DocBin

from spacy_quore import Relation, Result, export, storage, to_frame, to_networkx
from spacy_quore.formats.graph import COLUMNS, Graph
from spacy_quore.formats.writers.turtle import TERMS

from .graph_samples import CHINESE, ENGLISH, result, samples
from .util import python


def edges_of(results):
    return list(Graph().read(results))


def present(row):
    return {name: value for name, value in row.items() if not pandas.isna(value)}


def from_frame(results, folder):
    return [present(row) for row in to_frame(results).to_dict("records")]


def from_csv(results, folder):
    export(results, folder / "graph.csv")
    frame = pandas.read_csv(
        folder / "graph.csv",
        dtype={name: str for name, kind in COLUMNS.items() if kind in (str, str | None)},
        keep_default_na=False,
        na_values={name: [""] for name in COLUMNS if name.startswith("attributed")},
    )
    return [present(row) for row in frame.replace("^'", "", regex=True).to_dict("records")]


def network_rows(network):
    assert network.is_directed() and all(name for _, name in network.nodes(data="name"))
    return [
        {name: data[name] for name in data if name != "label"} | {"subject_id": a, "object_id": b}
        for a, b, data in network.edges(data=True)
    ]


def from_networkx(results, folder):
    return network_rows(to_networkx(results))


def from_graphml(results, folder):
    export(results, folder / "graph.graphml")
    return network_rows(networkx.read_graphml(folder / "graph.graphml"))


def turtle(results, folder):
    export(results, folder / "graph.ttl")
    return rdflib.Graph().parse(folder / "graph.ttl")


def from_turtle(results, folder):
    graph, rows = turtle(results, folder), []
    for statement in graph.subjects(RDF.type, RDF.Statement):
        pairs = graph.predicate_objects(statement)
        row = {p.removeprefix(TERMS): o.toPython() for p, o in pairs if p in TERMS}
        subject, predicate, other = (
            graph.value(statement, role) for role in (RDF.subject, RDF.predicate, RDF.object)
        )
        assert ((subject, predicate, other) in graph) == row["asserted"]
        assert graph.value(subject, RDFS.label) and graph.value(other, RDFS.label)
        ids = [unquote(node.rpartition(":")[2]) for node in (subject, other)]
        rows.append(row | dict(zip(["subject_id", "object_id"], ids, strict=True)))
    return rows


def neo4j_table(path):
    """By the rules of Neo4j's "Import header format", with the importer's default options."""
    parsers = {"": str, "long": int, "double": float, "boolean": "true".__eq__}
    parsers |= dict.fromkeys(["ID", "LABEL", "START_ID", "END_ID", "TYPE"], str)
    header, *rows = (next(csv.reader([line])) for line in map(bytes.decode, path.open("rb")))
    columns = [column.partition(":")[::2] for column in header]
    return [
        {
            name or kind: parsers[kind](value)
            for (name, kind), value in zip(columns, row, strict=True)
            if value
        }
        for row in rows
    ]


def from_neo4j(results, folder):
    export(results, folder / "import", "neo4j")
    nodes = neo4j_table(folder / "import/nodes.csv")
    ids = {node["id"] for node in nodes}
    assert len(ids) == len(nodes)
    assert all(node["name"] and node["LABEL"] in ("Entity", "Mention") for node in nodes)
    rows = neo4j_table(folder / "import/relationships.csv")
    assert all(row["TYPE"] and {row["START_ID"], row["END_ID"]} <= ids for row in rows)
    roles = {"START_ID": "subject_id", "END_ID": "object_id", "TYPE": "type"}
    return [{roles.get(name, name): value for name, value in row.items()} for row in rows]


READERS = [from_frame, from_csv, from_networkx, from_graphml, from_turtle, from_neo4j]
every_export = pytest.mark.parametrize("read", READERS)


def check_round_trip(read, results, folder):
    expected = {edge.id: present(asdict(edge)) for edge in edges_of(results)}
    if read is from_neo4j:
        for row in expected.values():
            row |= {k: v.replace("\n", " ") for k, v in row.items() if isinstance(v, str)}
    rows = read(results, folder)
    assert len(rows) == len(expected)
    assert {row["id"]: row for row in rows} == expected


@every_export
def test_nothing_is_lost(read, tmp_path):
    check_round_trip(read, samples(), tmp_path)


@every_export
def test_no_relations_give_an_empty_export(read, tmp_path):
    assert read([result("The pump failed.")], tmp_path) == []


AWKWARD = st.text(
    st.sampled_from("\"'\\<>&;,=+-@#%.:_`\t\n\r\0\x0c\x1b\x85\u2028\ufeff\uffff aİß²中😀")
    | st.characters(codec="utf-8"),
    min_size=1,
    max_size=6,
).filter(str.split)


@every_export
@settings(derandomize=True, deadline=None, max_examples=60)
@given(words=st.lists(AWKWARD, min_size=4, max_size=4), document=AWKWARD, negated=st.booleans())
def test_any_text_survives(read, tmp_path_factory, words, document, negated):
    doc = Doc(ENGLISH.vocab, words=words, spaces=[True, True, True, False])
    relation = Relation(
        arguments=(doc[0:1], doc[2:3]),
        slots=((doc[1:2],),),
        sentence=doc[:],
        source=doc[3:] if negated else None,
        negated=negated,
    )
    results = [Result(document + "\udcff", doc, [relation])]
    check_round_trip(read, results, tmp_path_factory.mktemp("export"))


def test_edges_hold_every_argument_with_document_offsets():
    text = "The museum lent a tapestry\nto the abbey in May."
    reading = "The museum | lent | a tapestry | to | the abbey | in | May"
    piece = result(text, reading, start_char=7, source="May")
    document = "Notes. " + text
    edges = edges_of([piece])
    assert [(e.subject, e.relation, e.object) for e in edges] == list(piece.relations[0].triples)
    assert [edge.position for edge in edges] == [1, 2, 3]
    assert len({edge.tuple_id for edge in edges}) == 1
    for row in map(asdict, edges):
        row["attributed"] = row["attributed_to"]
        for part in ("subject", "object", "sentence", "attributed"):
            assert document[row[f"{part}_start_char"] : row[f"{part}_end_char"]] == row[part]
        assert [document[a:b] for a, b in json.loads(row["relation_offsets"])] == [
            "lent",
            "to",
            "in",
        ]


def test_mentions_merge_across_documents():
    network = to_networkx(samples())
    assert network.nodes["abbey"]["name"] == "the abbey"
    assert (network.in_degree("abbey"), network.out_degree("abbey")) == (1, 1)


def test_a_pronoun_is_one_node_for_each_mention_even_if_document_ids_repeat():
    first = result("It roasts and ships tea.", "It | roasts | tea", "It | ships | tea")
    second = result("It sells tea.", "It | sells | tea")
    one, same, other = (edge.subject_id for edge in edges_of([first, second]))
    assert one == same != other


@pytest.mark.parametrize(
    "options, expected",
    [
        ({}, "SOLD"),
        ({"negated": True}, "SOLD__NEGATED"),
        ({"uncertain": True}, "SOLD__UNCERTAIN"),
        ({"negated": True, "source": "Bo"}, "SOLD__NEGATED__ATTRIBUTED"),
    ],
)
def test_only_a_plain_fact_has_the_plain_type(options, expected):
    piece = result("Bo: Ada sold tea.", "Ada | sold | tea", **options)
    ((*_, data),) = to_networkx(piece).edges(data=True)
    assert data["type"] == expected
    assert data["asserted"] == (data["label"] == "sold") == (not options)


@pytest.mark.parametrize(
    "words, expected",
    [
        ("co-owns", "CO_OWNS"),
        ("doesn’t `drop`", "DOESNT_DROP"),
        ("sold__negated", "SOLD_NEGATED"),
        (">", "GREATER_THAN_SIGN"),
        ("\x01", "REPLACEMENT_CHARACTER"),
        ("ab" * 500, "AB" * 60),
    ],
)
def test_types_are_valid_names(words, expected):
    assert edges_of([result(f"X {words} Y", f"X | {words} | Y")])[0].type == expected


def test_chinese_edges_keep_a_late_verb():
    piece = result("他把书卖了。", "他 | | 书 | 卖了", nlp=CHINESE)
    edges = edges_of([samples()[-1], piece])
    assert [(edge.type, edge.object) for edge in edges] == [
        ("于_成立", "1998年"),
        ("在_成立", "上海"),
        ("卖了", "书"),
    ]


def test_no_cell_is_a_formula(tmp_path):
    export(samples(), tmp_path / "graph.csv")
    with (tmp_path / "graph.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert {"'=SUM(A1)", "'-5 degrees", "'@list"} <= set(cells)
    assert not [cell for cell in cells if re.match(r"\s*[-=+@]", cell)]


def test_json_lines_count_from_the_start_of_the_document(tmp_path):
    piece = result("Owls hunt voles.", "Owls | hunt | voles")
    export([piece, Result("notes.txt", piece.doc, piece.relations, 50, 9)], tmp_path / "a.jsonl")
    first, second = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    core = {"subject": "Owls", "relation": "hunt", "object": "voles", "document": "notes.txt"}
    assert first == core | piece.relations[0].to_dict()
    assert list(second["arguments"][1].values()) == ["voles", 60, 65, 11, 12]
    assert second["slots"][0][0]["start_char"] == 55


def test_a_docbin_has_one_doc_for_each_document(tmp_path):
    results = [
        result("Bees make honey.\n\n", "Bees | make | honey"),
        result("Cows give milk.", "Cows | give | milk", start_char=18, negated=True),
        result("Owls hunt voles.", "Owls | hunt | voles", start_char=40),
        result("Ada sold tea.", "Ada | sold | tea"),
        result("", document="empty.txt"),
    ]
    export(results, tmp_path / "graph.spacy")
    docs = list(DocBin().from_disk(tmp_path / "graph.spacy").get_docs(ENGLISH.vocab))
    assert [doc.user_data["document"] for doc in docs] == ["notes.txt", "notes.txt", "empty.txt"]
    assert docs[0].text.startswith("Bees make honey.\n\nCows give milk.")
    made_up = ["id", "tuple_id"]
    assert to_frame(docs).drop(columns=made_up).equals(to_frame(results).drop(columns=made_up))
    assert not any(piece.doc.user_data for piece in results)


def test_docs_are_named_by_pair_or_by_place(nlp):
    doc = nlp("Owls hunt voles.")
    assert to_frame(doc).document.tolist() == ["0"]
    assert to_frame(iter([doc, (doc, "owls.txt"), doc])).document.tolist() == ["0", "owls.txt", "2"]


def test_another_extension():
    piece = result("Owls hunt voles.", "Owls | hunt | voles")
    storage.write(piece.doc, piece.relations, "facts")
    assert len(to_frame(piece.doc, extension="facts")) == 1
    with pytest.raises(ValueError, match="has no `relations`"):
        to_frame(piece.doc)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(TypeError, match="got str"):
        to_frame("Owls hunt voles.")
    with pytest.raises(ValueError, match="suffix names no format.*graphml"):
        export([], tmp_path / "graph.xyz")
    with pytest.raises(ValueError, match="'xyz' is not a format"):
        export([], tmp_path / "graph.csv", "xyz")


def test_importing_the_package_loads_no_export():
    script = "import sys, spacy_quore; print([m for m in sys.modules if 'quore.formats' in m])"
    assert python("-c", script) == "[]\n"


@every_export
def test_row_1_negation_is_in_every_export(read, nlp, tmp_path):
    (row,) = read(nlp("The valve does not fit the older pumps."), tmp_path)
    assert (row["relation"], row["negated"], row["asserted"]) == ("does not fit", True, False)
    assert row["type"] == "DOES_NOT_FIT__NEGATED"


@every_export
def test_row_10_pronouns_share_no_node(read, nlp, tmp_path):
    text = "The observatory opened in 1962. It houses two telescopes. It owns a van."
    rows = [row for row in read(nlp.pipe([text, text]), tmp_path) if row["subject"] == "It"]
    assert len({row["subject_id"] for row in rows}) == 4


@every_export
def test_row_11_reported_content_is_no_plain_fact(read, nlp, tmp_path):
    rows = read(nlp("The auditor suspects that the supplier forged the invoices."), tmp_path)
    (row,) = (row for row in rows if row["relation"] == "forged")
    assert (row["attributed_to"], row["asserted"]) == ("The auditor", False)
    assert row["type"].endswith("__ATTRIBUTED")


@every_export
def test_row_20_exports_keep_document_and_evidence(read, nlp, tmp_path):
    rows = read([(nlp("Bees make honey. Cows give milk."), "farm.txt")], tmp_path)
    assert sorted((r["document"], r["sentence"], r["sentence_start_char"]) for r in rows) == [
        ("farm.txt", "Bees make honey.", 0),
        ("farm.txt", "Cows give milk.", 17),
    ]


def test_row_33_names_survive_the_way_to_neo4j(nlp, tmp_path):
    doc = nlp('The pump failed. The "R&D, East" unit co-owns the lab\'s patent.')
    rows = from_neo4j(doc, tmp_path)
    assert all(re.fullmatch(r"[A-Z][A-Z_]*", row["type"]) for row in rows)
    assert [node["name"] for node in neo4j_table(tmp_path / "import/nodes.csv")] == [
        'The "R&D, East" unit',
        "the lab's patent",
    ]


def test_the_table_joins_pieces_and_lines_up_chinese(tmp_path):
    export([samples()[0], samples()[-1]], tmp_path / "table.txt", "table")
    name, header, _, english, chinese, _ = (tmp_path / "table.txt").read_text("utf-8").splitlines()
    assert name == "notes.txt" and "to the abbey; in May" in english and "在…成立 上海" in chinese
    assert wcwidth.width(chinese.removesuffix("1.00")) == header.index("Score")
