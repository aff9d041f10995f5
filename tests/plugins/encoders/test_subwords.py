"""The bundled word vectors."""

import numpy as np
import pytest

import nerloom
from helpers import TINY_SPEC
from nerloom import Document, Entity, NerloomError
from nerloom_encoders.lexical import subwords
from nerloom_encoders.lexical.subwords import SubwordVectors


def cosine(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_a_word_has_its_own_vector_or_the_sum_of_its_ngrams(tmp_path):
    table = np.random.default_rng(0).normal(size=(3, 64)).astype(np.float32) * [[1], [5], [1]]
    subwords.write(path := tmp_path / "v.npz", ["gout"], ["<ab", "abc>"], table)
    none, own, shouted, summed = SubwordVectors(path, 64).of(["?", "gout", "GOUT", "abc"])
    assert cosine(own, table[0]) > 0.98 and cosine(summed, table[1] + table[2]) > 0.98
    assert (shouted == own).all() and not none.any()


def test_a_row_is_the_same_before_and_after_the_dict_is_built():
    listed = subwords.Listed("a ab β b".encode(), first_row=10)
    for _ in range(subwords.MOST_SEARCHES):
        rows = [listed.row_of(string) for string in ["a", "ab", "β", "b", "", "ab β", "c"]]
        assert rows == [10, 11, 12, 13, None, None, None]


def test_an_unseen_word_lies_near_its_kind():
    vectors = SubwordVectors.load(None, 96)
    assert vectors.words.row_of("zorvatinib") is None
    unseen, drug, disease = vectors.of(["zorvatinib", "imatinib", "pneumonia"])
    assert cosine(unseen, drug) > cosine(unseen, disease) + 0.2


def test_a_model_holds_each_of_its_sources_of_vectors(file, tmp_path):
    glove = file("own.txt", "gout 1 0\nno 0 1\n")
    encoder = {"name": "lexical", "vectors": [str(glove), "biomedical"], "vector_width": 8}
    gold = [Document("", "no gout", [Entity(3, 7, "Disease")])] * 40
    model = nerloom.train(TINY_SPEC | {"encoder": encoder}, train=gold, out=tmp_path / "m")
    (tmp_path / "own.txt").unlink()
    assert [vectors.width for vectors in model.network.encoder.vectors] == [2, 8]
    assert nerloom.load(tmp_path / "m").tag("no gout").entities == model.tag("no gout").entities
    (copy,) = tmp_path.rglob(subwords.FILE)
    copy.write_bytes(copy.read_bytes()[:1000])
    with pytest.raises(NerloomError, match="damaged or missing"):
        nerloom.load(tmp_path / "m")
