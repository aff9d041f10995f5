import random

import pytest

import nerloom
from helpers import build, found
from nerloom import Document, Entity
from nerloom.api import join_words
from nerloom.documents.sentence import sentence_of
from nerloom.model import windows
from nerloom_encoders import TransformerOptions
from nerloom_encoders.transformer.portable import Windows

CUES = {"aspirin": "Chemical", "gout": "Disease"}


def documents(count, seed):
    """Only the sentence before tells what `acid` is."""
    chance, made = random.Random(seed), []
    for number in range(count):
        cue, fillers = list(CUES)[number % 2], chance.choices(["the", "he", "acute"], k=4)
        before = [*fillers[: chance.randint(0, 2)], cue, "."]
        text, rows = join_words([before, [fillers[2], "acid", fillers[3], "."]])
        made.append(Document(str(number), text, [Entity(*rows[1][1], CUES[cue])], words=rows))
    return made


def trained(bert, context, out):
    spec = {
        "encoder": {"name": "transformer", "model": str(bert), "context": context},
        "loggers": [],
        "training": {
            "epochs": 3,
            "batch_size": 16,
            "learning_rate": 0.01,
            "pretrained_learning_rate": 0.01,
        },
    }
    return nerloom.train(spec, train=documents(400, 0), out=out, device="cpu")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("context")


@pytest.fixture(scope="module")
def reader(bert, folder):
    return trained(bert, 8, folder)


@pytest.mark.slow
def test_context_tells_a_label_that_the_sentence_cannot(reader, bert, tmp_path):
    test = documents(200, 1)
    assert reader.evaluate(test).f1 > 0.95
    assert 0.4 < trained(bert, 0, tmp_path).evaluate(test).f1 < 0.6


@pytest.mark.slow
def test_context_neither_crosses_documents_nor_depends_on_the_batch(reader):
    texts = ["gout .", "the acid he .", "aspirin .", "the acid he .", *documents(6, 2)]
    together, alone = reader.tag(texts), [reader.tag(text) for text in texts]
    assert list(map(found, together)) == list(map(found, alone))
    scores = [[e.score for d in side for e in d.entities] for side in (together, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)
    assert together[1].entities == together[3].entities


@pytest.mark.slow
def test_an_export_reads_context_too(reader, folder, tmp_path):
    nerloom.export(folder, tmp_path / "e", check=documents(10, 3))
    assert nerloom.load(tmp_path / "e").evaluate(documents(50, 1)).f1 > 0.95


def prepared(bert, rows, number, **options):
    options["model"] = str(bert)
    fitted = Windows.fit(TransformerOptions(**options), [])
    encoder = build("encoder", "transformer", options, fitted=fitted)
    text, words = join_words(rows)
    sentence = windows.cut(sentence_of(Document("", text, words=words), number))[0]
    return encoder, encoder.prepare(sentence)


@pytest.mark.parametrize(
    ("number", "options", "window"),
    [
        (2, {"context": 3}, "cde" + "XY" + "fgh"),
        (0, {"context": 3}, "abc" + "deX"),
        (2, {"context": 99}, "abcde" + "XY" + "fghijklm"),
        (2, {"context": 99, "window": 8}, "de" + "XY" + "fg"),
        (2, {"context": 99, "window": 16}, "abcde" + "XY" + "fghijkl"),
        (3, {"context": 99, "window": 10}, "fghijklm"),
    ],
)
def test_context_is_the_nearest_pieces_that_fit(number, options, window, bert):
    rows = ["abc", "de", "XY", "fghijklm"]
    encoder, features = prepared(bert, list(map(list, rows)), number, **options)
    (pieces,) = (list(map(encoder.splitter.tokenizer.id_to_token, w)) for w in features["windows"])
    assert "".join(pieces[1:-1]) == window
    assert "".join(pieces[place] for _, place in features["kept"]) == rows[number]
    assert encoder.batch_cost(features) == len(pieces)


def test_data_without_neighbours_gets_a_warning(bert, tmp_path, caplog):
    spec = {"encoder": {"name": "transformer", "model": str(bert), "context": 4}, "loggers": []}
    alone = Document("", "gout", [Entity(0, 4, "X")])
    nerloom.train(spec, train=[alone], out=tmp_path, overrides=["training.epochs=1"])
    assert "`context` finds none" in caplog.text
