"""The adapters, in the real frameworks."""

import asyncio
import re

import pytest
import spacy
from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument
from langchain_text_splitters import CharacterTextSplitter
from llama_index.core import Document as LlamaDocument
from llama_index.core import MockEmbedding, PropertyGraphIndex
from llama_index.core.graph_stores import SimplePropertyGraphStore
from llama_index.core.indices.property_graph import ImplicitPathExtractor, LLMSynonymRetriever
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import TextNode

from spacy_quore.adapters.langchain import QuoreGraphTransformer
from spacy_quore.adapters.llamaindex import QuorePathExtractor

from .util import python

REPORTED = "The auditor suspects that the supplier forged the invoices."
NEGATED = "The valve does not fit the older pumps."
FARM = "Bees make honey.\n\nCows give milk."


def langchain_edges(nlp, texts):
    """One call for each text, as nothing may depend on a shared call."""
    transformer = QuoreGraphTransformer(nlp)
    return [
        (edge.source.id, edge.type, edge.target.id, edge.properties)
        for text in texts
        for edge in transformer.process_response(Document(text)).relationships
    ]


def build_index(documents, *extractors, **options):
    return PropertyGraphIndex.from_documents(
        documents,
        kg_extractors=list(extractors),
        llm=MockLLM(),
        embed_model=MockEmbedding(embed_dim=4),
        transformations=[
            SentenceSplitter(
                chunk_size=60,
                chunk_overlap=0,
                tokenizer=list,
                chunking_tokenizer_fn=lambda text: text.splitlines(keepends=True),
            )
        ],
        **options,
    )


def llamaindex_edges(nlp, texts):
    index = build_index([LlamaDocument(text=text) for text in texts], QuorePathExtractor(nlp))
    relations = index.property_graph_store.graph.get_all_relations()
    return [(edge.source_id, edge.label, edge.target_id, edge.properties) for edge in relations]


both_adapters = pytest.mark.parametrize("edges", [langchain_edges, llamaindex_edges])


@both_adapters
def test_rows_1_and_11_a_qualified_tuple_has_no_plain_type(edges, nlp):
    found = {edge[1]: edge[3] for edge in edges(nlp, [REPORTED, NEGATED])}
    assert not {"FORGED", "DOES_NOT_FIT", "FIT"} & set(found)
    (forged,) = (name for name in found if name.startswith("FORGED__"))
    assert forged.endswith("__ATTRIBUTED") and found[forged]["attributed_to"] == "The auditor"
    assert found["DOES_NOT_FIT__NEGATED"]["negated"]


@both_adapters
def test_row_10_names_merge_across_documents_and_pronouns_do_not(edges, nlp):
    texts = ["It houses two telescopes.", "It owns a van.", "Ada owns the van."]
    houses, owns, named = edges(nlp, texts)
    assert houses[0] != owns[0] and houses[3]["subject"] == owns[3]["subject"] == "It"
    assert owns[2] == named[2] == "Van"


@both_adapters
def test_a_tuple_loses_no_argument(edges, nlp):
    found = edges(nlp, ["The museum lent a tapestry to the abbey in May."])
    assert [edge[2] for edge in found] == ["Tapestry", "Abbey", "May"]
    assert len({edge[3]["tuple_id"] for edge in found}) == 1


def test_row_20_langchain_chunks_keep_document_offsets(nlp):
    splitter = CharacterTextSplitter(chunk_size=20, chunk_overlap=0, add_start_index=True)
    chunks = splitter.create_documents([FARM], [{"source": "farm.txt"}]) + [Document("")]
    transformer = QuoreGraphTransformer(nlp)
    graphs = transformer.convert_to_graph_documents(chunks)
    assert graphs == asyncio.run(transformer.aconvert_to_graph_documents(chunks))
    assert all(isinstance(graph, GraphDocument) for graph in graphs)
    assert [graph.source for graph in graphs] == chunks
    assert [len(graph.nodes) for graph in graphs] == [2, 2, 0]
    found = graphs[1].relationships[0].properties
    assert (found["document"], found["sentence"]) == ("farm.txt", "Cows give milk.")
    assert FARM[found["object_start_char"] : found["object_end_char"]] == "milk"


def test_langchain_sends_neo4j_only_values_that_it_can_store(nlp):
    sent = []

    class Recorder(Neo4jGraph):
        def __init__(self):
            self._check_driver_state = lambda: None

        def query(self, query, params):
            sent.append(params["data"])

    graph = QuoreGraphTransformer(nlp).process_response(Document(REPORTED))
    Recorder().add_graph_documents([graph])
    nodes, edges = sent
    assert [edge["type"] for edge in edges] == [edge.type for edge in graph.relationships]
    values = [value for row in nodes + edges for value in row["properties"].values()]
    assert set(map(type, values)) == {str, int, float, bool}


@pytest.mark.parametrize("use_async", [True, False])
def test_row_20_llamaindex_chunks_keep_document_offsets(nlp, use_async, tmp_path):
    text = "\n\n".join([NEGATED, REPORTED, FARM])
    document = LlamaDocument(text=text, id_="farm.txt")
    extractors = ImplicitPathExtractor(), QuorePathExtractor(nlp)
    index = build_index([document], *extractors, use_async=use_async)
    index.storage_context.persist(tmp_path)
    store = SimplePropertyGraphStore.from_persist_dir(tmp_path)
    assert store.get_triplets(relation_names=["SOURCE"])
    assert not store.get_triplets(relation_names=["FORGED"])
    ((_, relation, _),) = store.get_triplets(relation_names=["GIVE"])
    found = relation.properties
    assert (found["document"], found["sentence"]) == ("farm.txt", "Cows give milk.")
    assert text[found["object_start_char"] : found["object_end_char"]] == "milk"


def test_llamaindex_retrieves_a_reported_fact_as_reported(nlp):
    class Keywords(MockLLM):
        def complete(self, prompt, **options):
            return super().complete("supplier")

    store = build_index(
        [LlamaDocument(text=REPORTED)], QuorePathExtractor(nlp)
    ).property_graph_store
    retriever = LLMSynonymRetriever(store, llm=Keywords(), include_text=False)
    (found,) = retriever.retrieve("Who forged them?")
    assert re.fullmatch(r"Supplier -> FORGED__\w*ATTRIBUTED -> Invoices", found.text)


def test_llamaindex_metadata_is_copied_but_not_read():
    node = TextNode(text="Bees make honey.", metadata={"title": "Owls hunt voles."})
    (relation,) = QuorePathExtractor()([node])[0].metadata["relations"]
    assert (relation.label, relation.properties["title"]) == ("MAKE", "Owls hunt voles.")


@pytest.mark.parametrize("adapter", [QuoreGraphTransformer, QuorePathExtractor])
def test_a_pipeline_without_the_pipes_is_refused(adapter):
    with pytest.raises(ValueError, match="quore_relation"):
        adapter(spacy.blank("en"))


def test_a_missing_framework_gets_an_install_hint():
    script = """
import sys
sys.modules["langchain_core"] = sys.modules["llama_index"] = None
for name in ("langchain", "llamaindex"):
    try:
        __import__(f"spacy_quore.adapters.{name}")
    except ImportError as error:
        print(error)
"""
    printed = python("-c", script)
    assert '".[langchain]"' in printed and '".[llamaindex]"' in printed


def test_a_text_past_max_length_is_read_in_pieces(nlp, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 20)
    found = [edge[3] for edge in langchain_edges(nlp, [FARM])]
    assert [(row["object"], row["object_start_char"]) for row in found] == [
        ("honey", 10),
        ("milk", 28),
    ]
