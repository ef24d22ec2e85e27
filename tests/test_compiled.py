import random
from pathlib import Path

import pytest
import spacy
import torch

from spacy_quore.layers.shim import BUNDLES
from spacy_quore.nn import compiled, weights
from spacy_quore.nn.batching import pad
from spacy_quore.nn.encode_once import EncodeOnce
from spacy_quore.nn.encoder import WordEncoder
from spacy_quore.nn.export import export
from spacy_quore.nn.query_layers import Query
from spacy_quore.nn.span_pairs import SpanPairs

from .util import dicts, python

GRAPHS = {path.name: path for path in BUNDLES.glob("*/*.onnx")}
TEXTS = (Path(__file__).parents[1] / "examples/sample.txt").read_text().splitlines() + [
    "Ines Okoro, a harpist from Accra, taught music and mathematics in Leeds until 2004.",
    "The mayor denied that the tram would reach the airport.",
    "Rain.",
]
SENTENCES = {"en": TEXTS[-3].split(), "zh": list("这座桥由一家丹麦公司于2004年建成。")}
LANGUAGES = sorted(path.name for path in BUNDLES.iterdir())


def both_ways(kind, data, graphs=GRAPHS):
    return compiled.load(kind, data, graphs), weights.load(kind, data).eval().requires_grad_(False)


def closeness(a, b):
    return torch.cosine_similarity(a, b, dim=-1).min()


def read(network, vectors, queries):
    mask = pad([[1] * 9, [1] * 5], value=0, device=vectors.device).bool()
    marked = network.layers(network.layers.project(vectors), mask, queries)
    return marked.states[marked.mask]


@pytest.mark.parametrize("vnni", [True, False])
@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_bundled_encoders_graph_matches_torch(lang, vnni, monkeypatch):
    if not vnni:
        monkeypatch.setattr(compiled, "_products_saturate", lambda: True)
    fast, exact = both_ways(WordEncoder, (BUNDLES / lang / "encoder.safetensors").read_bytes())
    sentences = [SENTENCES[lang], SENTENCES[lang][:1]]
    assert closeness(fast(sentences)[0], exact(sentences)[0]) > 0.95
    assert not fast(sentences)[1, 1:].any()


@pytest.mark.parametrize(
    "kind, name", [(EncodeOnce, "quore_relation"), (SpanPairs, "implicit_tuple")]
)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_bundled_layers_graphs_match_torch(lang, kind, name):
    fast, exact = both_ways(kind, (BUNDLES / lang / f"{name}.safetensors").read_bytes())
    assert isinstance(fast.layers, compiled.CompiledLayers)
    vectors = torch.randn(2, 9, 384, generator=torch.Generator().manual_seed(0))
    queries = [Query(1, ((0, 1), (3, 5))), Query(0, (), 2), Query(1, ((2, 3),))]
    assert closeness(read(fast, vectors, queries), read(exact, vectors, queries)) > 0.98
    assert torch.equal(read(fast, vectors, queries)[:5], read(fast, vectors, queries[:1]))


def test_an_exported_graph_serves_any_weights_of_its_shape(tmp_path):
    first, second = (EncodeOnce(input_width=256, width=160, depth=1, dropout=0) for _ in range(2))
    assert compiled.load(EncodeOnce, weights.dump(second), GRAPHS) is None
    name, graph = export(EncodeOnce, weights.dump(first))
    (tmp_path / name).write_bytes(graph)
    assert len(graph) < 100_000 and b".py" not in graph
    fast, exact = both_ways(EncodeOnce, weights.dump(second), {name: tmp_path / name})
    vectors, queries = torch.randn(2, 9, 256), [Query(0, ((0, 2), (4, 9))), Query(1, (), 1)]
    assert closeness(read(fast, vectors, queries), read(exact, vectors, queries)) > 0.99


def test_tuples_do_not_depend_on_the_batch(both):
    alone = {text: dicts(both(text)) for text in TEXTS}
    texts = random.Random(0).choices(TEXTS, k=150)
    for text, doc in zip(texts, both.pipe(texts), strict=True):
        assert dicts(doc) == [
            row | {"score": pytest.approx(row["score"], abs=0.0011)} for row in alone[text]
        ]


def test_float32_gives_the_same_tuples(nlp, monkeypatch):
    expected = dicts(nlp(TEXTS[-2]), scores=False)
    monkeypatch.setenv("SPACY_QUORE_FLOAT32", "1")
    exact = spacy.blank("en")
    pipe = exact.add_pipe("quore_relation")
    assert dicts(exact(TEXTS[-2]), scores=False) == expected != []
    assert not isinstance(pipe.model.shims[0].frozen().layers, compiled.CompiledLayers)


def test_predicting_never_imports_the_slow_model_code():
    code = (
        "import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('quore_relation');"
        "nlp('Owls hunt voles.'); print('transformers.modeling_utils' in sys.modules)"
    )
    assert python("-c", code).strip() == "False"
