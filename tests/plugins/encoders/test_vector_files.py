import gzip
import pickle

import numpy as np
import pytest

import nerloom
from helpers import build, found
from nerloom import NerloomError
from nerloom.testing.corpus import tiny_corpus
from nerloom_encoders.lexical.vector_files import read_vectors

WORDS = ["the", "gout", "β-blocker", "Gout", "heparin", "12"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype("<f4")
TABLE[0] = np.frombuffer(b"\n \n?" * 3, "<f4")  # bytes that would end a line or a word
ROWS = list(zip(WORDS, TABLE, strict=True))
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS).encode()
HEADING = b"6 3\n"
BINARY = HEADING + b"".join(word.encode() + b" " + row.tobytes() + b"\n" for word, row in ROWS)
FILES = {
    "glove.txt": GLOVE,
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "word2vec.txt": HEADING + GLOVE,
    "fasttext.vec": HEADING + GLOVE.replace(b"\n", b" \n"),
    "fasttext.vec.gz": gzip.compress(HEADING + GLOVE),
    "word2vec.vec.bin": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY),
    "no_newlines_nor_suffix": HEADING + b"".join(w.encode() + b" " + r.tobytes() for w, r in ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_vectors(name, file):
    words, table = read_vectors(file(name, FILES[name]), 100)
    assert words == WORDS and np.array_equal(table, TABLE)


def test_a_word_may_have_spaces(file):
    assert read_vectors(file("v.txt", "a 1 2\n. . . 3 4\n"), 9)[0] == ["a", ". . ."]


def test_a_long_file_gives_its_first_words_and_says_so(file, caplog):
    with caplog.at_level("INFO", "nerloom"):
        assert read_vectors(file("v.bin", BINARY), 2)[0] == WORDS[:2]
    assert "first 2 words" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"gout\nasthma\n", "line 1"),
        (b"a 1 2\nb 1\n", "line 2 is not a word and 2 numbers"),
        (b"a 1 2\nb 1 2 3\n", "line 2 is not a word and 2 numbers"),
        (b"a 1 2\nb nan 2\n", "not finite"),
        (b"7 3\n" + GLOVE, "promises 7 words"),
        (BINARY[:-5], "cut short"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "give the .vec file"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, cause, file):
    with pytest.raises(NerloomError, match=cause):
        read_vectors(file("v.txt", content), 100)


def test_a_word_is_sought_as_spelled_and_then_in_lower_case(file):
    options = {"vectors": str(file("glove.txt", GLOVE))}
    vectors = build("encoder", "lexical", options, fitted=[]).vectors[0]
    upper, absent, lower, title = vectors.of(["GOUT", "asthma", "gout", "Gout"]).tolist()
    assert upper == lower != title and absent == [0, 0, 0]


def test_a_missing_file_is_named_before_any_work(tmp_path):
    with pytest.raises(NerloomError, match=r"no file glove\.txt"):
        nerloom.train("light", "sample", out=tmp_path, overrides=["encoder.vectors=glove.txt"])


def test_a_model_needs_the_file_only_to_train_and_pickles(file, tmp_path):
    source, corpus = file("glove.txt", GLOVE), tiny_corpus()
    spec = {
        "encoder": {"name": "lexical", "vectors": str(source), "filters": 8},
        "loggers": [],
        "training": {"epochs": 1, "batch_size": 8, "learning_rate": 0.02},
    }
    model = nerloom.train(spec, train=corpus * 10, out=tmp_path / "m")
    source.unlink()
    tagged = model.tag(corpus)
    assert found(*tagged) and nerloom.load(tmp_path / "m").tag(corpus) == tagged
    assert pickle.loads(pickle.dumps(model)).tag(corpus) == tagged
