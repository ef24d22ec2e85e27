import spacy
import torch
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_quore import storage
from spacy_quore.cli import app
from spacy_quore.nn import students, weights
from spacy_quore.nn.distillation import Distillation
from spacy_quore.nn.encode_once import EncodeOnce
from spacy_quore.nn.encoder import WordEncoder

TEXTS = ["Owls hunt voles.", "Ines Okoro, a harpist, taught music in Leeds."]


def test_a_student_learns_to_feed_the_teachers_heads(tiny_encoder):
    torch.manual_seed(0)
    teacher, student = (WordEncoder.pretrained(tiny_encoder, masking=0) for _ in range(2))
    head = EncodeOnce(input_width=32, width=32, depth=1, dropout=0)
    lesson = Distillation(teacher, [head], student)
    sentences = [text.split() for text in TEXTS]
    losses = list(lesson.train(sentences, steps=150, batch_words=64, learn_rate=0.01))
    assert losses[-1] < 0.2 < losses[0]
    (narrow,) = lesson.student_heads()
    ours = narrow.layers.project(student.eval()(sentences[1:]))
    assert (
        torch.cosine_similarity(ours, head.layers.project(teacher(sentences[1:])), dim=2).min()
        > 0.8
    )


def test_a_character_student_keeps_its_characters_vectors(tiny_encoder):
    encoder = WordEncoder.pretrained(tiny_encoder, masking=0).eval()
    expected = encoder([["a", "7"]])
    cut = students.for_characters(encoder, "国", {"國": "国"})
    cut = weights.load(WordEncoder, weights.dump(cut)).eval()
    assert torch.allclose(cut([["a", "７"]]), expected, atol=1e-5)
    traditional, simple, unknown = (cut.pieces([word], (), 9).ids for word in "國国龘")
    assert traditional == simple != unknown


def test_the_commands_make_labels_and_a_student(both, tiny_encoder, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(app, [str(tmp_path / a) if "." in a else a for a in arguments])
        assert result.exit_code == 0, result.output

    both.to_disk(tmp_path / "teacher.nlp")
    DocBin(docs=map(both.make_doc, TEXTS)).to_disk(tmp_path / "texts.spacy")
    run("label", "teacher.nlp", "texts.spacy", "silver.spacy")
    first, _ = DocBin().from_disk(tmp_path / "silver.spacy").get_docs(both.vocab)
    assert [r.triples[0] for r in storage.read_gold(first)] == [("Owls", "hunt", "voles")]
    run("student", tiny_encoder, "small.safetensors", "--layers", "1")
    options = ["--steps", "2", "--batch-words", "256"]
    run("distil", "teacher.nlp", "small.safetensors", "texts.spacy", "student.nlp", *options)
    student = spacy.load(tmp_path / "student.nlp")
    assert student(TEXTS[0]).text == TEXTS[0]
    assert {
        pipe.model.shims[0].frozen().settings["input_width"] for _, pipe in student.pipeline
    } == {32}
