"""The commands that pass a teacher's skill on to a small model."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import spacy
import typer
from spacy.util import fix_random_seed, minibatch
from wasabi import msg

from ..characters import is_chinese
from ..nn import students, weights
from ..nn.distillation import Distillation
from ..nn.encoder import WordEncoder
from ..windows import windows
from .bundle import Trained
from .corpus import read_docs, write_docs
from .pipelines import Gpu, relation_pipes, use_gpu

Texts = Annotated[Path, typer.Argument(exists=True, help="A .spacy file, or a folder of them.")]
_REPORTS = 20


def student(
    name: Annotated[str, typer.Argument(help="A Hugging Face encoder or its folder.")],
    output: Annotated[Path, typer.Argument(dir_okay=False, help="A .safetensors file.")],
    layers: Annotated[int, typer.Option(help="How many of the first layers to keep.")] = 6,
    chinese: Annotated[
        Path | None,
        typer.Option(exists=True, help="Keep only Chinese characters, and those of these Docs."),
    ] = None,
) -> None:
    """Cut a small encoder from a pretrained one."""
    encoder = students.shallower(WordEncoder.pretrained(name, masking=0.05), layers)
    if chinese:
        from opencc import OpenCC

        known = {piece for piece in encoder.tokenizer.get_vocab() if len(piece) == 1}
        seen = {
            character for doc in read_docs(chinese, spacy.blank("zh")) for character in doc.text
        }
        simplify = OpenCC("t2s").convert
        pairs = ((character, simplify(character)) for character in map(chr, range(0x3400, 0xA000)))
        aliases = {traditional: simple for traditional, simple in pairs if traditional != simple}
        encoder = students.for_characters(encoder, [*seen, *filter(is_chinese, known)], aliases)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(weights.dump(encoder))
    msg.good(f"Wrote {sum(p.numel() for p in encoder.parameters()):,} weights to {output}")


def label(
    teacher: Trained,
    texts: Texts,
    output: Annotated[Path, typer.Argument(dir_okay=False, help="The .spacy file to write.")],
    gpu_id: Gpu = -1,
) -> None:
    """Let a teacher label unlabelled Docs."""
    use_gpu(gpu_id)
    nlp = spacy.load(teacher)
    write_docs(nlp.pipe(read_docs(texts, nlp)), output)


def distil(
    teacher: Trained,
    encoder: Annotated[str, typer.Argument(help="From `student`, or a Hugging Face encoder.")],
    texts: Texts,
    output: Annotated[Path, typer.Argument(file_okay=False, help="The pipeline to write.")],
    steps: Annotated[int, typer.Option(min=1)] = 6000,
    batch_words: Annotated[int, typer.Option(min=256)] = 8192,
    learn_rate: float = 5e-4,
    gpu_id: Gpu = -1,
) -> None:
    """Put a small encoder under a teacher's heads, and train it to stand in for the teacher's."""
    use_gpu(gpu_id)
    fix_random_seed(0)
    nlp = spacy.load(teacher)
    shims: list[Any] = [
        (p.model.shims[0], p.model.get_ref("tok2vec").shims[0]) for p in relation_pipes(nlp)
    ]
    if len({encoder.fingerprint for _, encoder in shims}) != 1:
        raise ValueError(f"The relation pipes of {teacher} must share one encoder.")
    small = WordEncoder.pretrained(encoder, masking=0)
    lesson = Distillation(shims[0][1].frozen(), [head.trainable() for head, _ in shims], small)
    docs = relation_pipes(nlp)[0].readable(list(read_docs(texts, nlp)))
    sentences = [window.words for doc in docs for window in windows(doc)]
    losses = lesson.train(sentences, steps=steps, batch_words=batch_words, learn_rate=learn_rate)
    done = 0
    for part in minibatch(losses, max(steps // _REPORTS, 1)):
        done += len(part)
        msg.text(f"Step {done}: {fmean(part):.1%} of the teacher's variance is unexplained")
    for (head, shared), narrow in zip(shims, lesson.student_heads(), strict=True):
        head.from_bytes(weights.dump(narrow))
        shared.from_bytes(weights.dump(small))
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    msg.good(f"Wrote the student to {output}")
