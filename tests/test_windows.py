import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_quore import storage
from spacy_quore.gold import gold_relations
from spacy_quore.windows import MAX_WORDS, windows

from .util import make_relation

tokenize = spacy.blank("en")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Lee left.", " Did Kim stay?", " Yes!"],
        ["A heading", "\n\nThe first\nline wraps."],
        ["A heading", "\r\n \r\nThe first\r\nline wraps."],
        ["Dr. Lee met Sgt. Kim in the U.S.", " They saw Fig. 3 (see vol. 2. It is old) at once."],
        ['"Why?" he asked.', ' "It is late."', " She left."],
        ["the dog ran.", " the cat sat."],
        ["It opened in 1962.", " 200 people came."],
        ["DR. LEE LEFT.", " KIM STAYED."],
    ],
)
def test_the_private_splitter(sentences):
    doc = tokenize("".join(sentences))
    assert [window.sentence.text for window in windows(doc)] == [s.strip() for s in sentences]
    assert not doc.has_annotation("SENT_START")


def test_the_docs_own_boundaries_win():
    doc = Doc(tokenize.vocab, words=["A", ".", "B", "c"], sent_starts=[True, False, False, True])
    assert [window.words for window in windows(doc)] == [["A", ".", "B"], ["c"]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Word", ".", "\n", "\n\n", '"', "(", ")"]), st.integers(1, 150)),
        max_size=8,
    )
)
def test_each_word_is_in_exactly_one_core(runs):
    doc = Doc(tokenize.vocab, words=[word for word, count in runs for _ in range(count)])
    parts = windows(doc)
    assert all(0 < len(window) <= MAX_WORDS for window in parts)
    owned = [window.tokens[position] for window in parts for position in window.core]
    assert owned == [token.i for token in doc if not token.is_space]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.integers(1, 7)))
def test_gold_follows_characters_into_any_tokenization(cuts):
    reference = Doc(tokenize.vocab, words=["ab", "cd", "ef", "gh"], spaces=[False] * 4)
    storage.write(reference, [make_relation(reference, "ab | cd | gh")])
    edges = [0, *sorted(cuts), 8]
    words = [reference.text[start:end] for start, end in zip(edges, edges[1:], strict=False)]
    example = Example(Doc(tokenize.vocab, words=words, spaces=[False] * len(words)), reference)
    if 2 in cuts and cuts & {4, 5, 6}:
        (relation,) = gold_relations(example, "relations")
        subject, label, other = relation.triples[0]
        assert (subject, label[:2], other[-2:]) == ("ab", "cd", "gh")
    else:
        with pytest.warns(UserWarning, match="left out of training"):
            assert gold_relations(example, "relations") == []


def test_joined_docs_are_still_split_inside():
    doc = Doc.from_docs([tokenize("Lee left. Kim stayed."), tokenize("A heading")])
    assert [w.sentence.text for w in windows(doc)] == ["Lee left.", "Kim stayed.", "A heading"]
