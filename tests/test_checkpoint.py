import pytest
import spacy

from spacy_quore.formats.checkpoint import open_checkpoint, pack

from .util import python

BATCH = [("a", "Owls hunt voles.", 0)]


def key(nlp, batch=BATCH):
    with open_checkpoint(None, nlp) as checkpoint:
        return checkpoint.key(batch)


def fresh():
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe("quore_relation")


def test_a_key_is_the_same_after_use_and_in_a_new_process():
    nlp, _ = fresh()
    nlp("Words that the vocabulary lacked are added to it.")
    script = "from tests.test_checkpoint import *; print(key(fresh()[0]))"
    assert python("-c", script).strip() == key(nlp)


def test_a_key_changes_with_the_input_the_settings_and_the_weights(monkeypatch):
    nlp, pipe = fresh()
    others = [("b", BATCH[0][1], 0), ("a", "Owls hunt moles.", 0), ("a", BATCH[0][1], 9)]
    keys = [key(nlp), *(key(nlp, [piece]) for piece in others)]
    pipe.threshold = 0.9
    keys.append(key(nlp))
    shim = pipe.model.shims[0]
    shim.from_bytes(shim.to_bytes()[:-1] + bytes([shim.to_bytes()[-1] ^ 1]))
    keys.append(key(nlp))
    nlp.add_pipe("implicit_tuple")
    keys.append(key(nlp))
    nlp.disable_pipe("implicit_tuple")
    keys.append(key(nlp))
    monkeypatch.setenv("SPACY_QUORE_FLOAT32", "1")
    keys.append(key(nlp))
    assert len(set(keys)) == len(keys)


def test_batches_last_until_they_are_not_wanted(tmp_path):
    nlp = spacy.blank("en")
    with open_checkpoint(tmp_path / "saved", nlp) as checkpoint:
        for name in "ab":
            checkpoint.save(name, pack([name]))
        checkpoint.keep_only(["b"])
    with open_checkpoint(tmp_path / "saved", nlp) as checkpoint:
        assert "a" not in checkpoint and checkpoint.load("b") == ["b"]


def test_a_checkpoint_in_use_and_a_foreign_file_are_refused(tmp_path):
    nlp = spacy.blank("en")
    (tmp_path / "notes").write_text("Someone's notes, which must survive.")
    with open_checkpoint(tmp_path / "busy", nlp):
        for name, cause in (("busy", "locked"), ("notes", "not a database")):
            with pytest.raises(ValueError, match=cause), open_checkpoint(tmp_path / name, nlp):
                pass
    assert (tmp_path / "notes").read_text().endswith("survive.")
