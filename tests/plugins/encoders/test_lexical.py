import shutil

import pytest
import torch

import nerloom
from helpers import build, inputs_of
from nerloom.api import Sentence


def encode(encoder, *words):
    inputs = inputs_of(encoder, Sentence(words))
    return encoder.eval()(torch.ones(1, len(words), dtype=bool), inputs)[0]


def test_the_spelling_part_is_a_convolution_with_max_pooling():
    encoder = build("encoder", "lexical", {"embedding": 2, "filters": 5}, fitted=[])
    letters = encoder.bytes(torch.tensor([0xFE, *"β2".encode(), 0xFF, 0xFF]))
    kernel = encoder.filters.weight.unflatten(1, (4, -1)).mT
    expected = torch.conv1d(letters.T, kernel, encoder.filters.bias).amax(1).relu()
    torch.testing.assert_close(encode(encoder, "a", "β2", "gout")[1, 2:], expected)


def test_a_words_vector_is_the_mean_of_its_pieces(bert):
    encoder = build("encoder", "lexical", {"vectors": str(bert), "vector_width": 8}, fitted=[])
    pieces = list(map(encoder.vectors[0].splitter.tokenizer.token_to_id, ["famo", "##tidine"]))
    vectors = encode(encoder, "\u200b", "famotidine")[:, -8:]
    assert not vectors[0].any()
    assert (32 * vectors[1]).tolist() == encoder.vectors[0].table[pieces].mean(0).round().tolist()


@pytest.mark.slow
def test_light_needs_its_vectors_source_only_to_begin(bert, tmp_path):
    source = shutil.copytree(bert, tmp_path / "source")
    overrides = {"encoder.vectors": str(source), "encoder.vector_width": 8, "mixers.0.hidden": 32}
    overrides |= {"training.epochs": 6, "training.batch_size": 12, "training.adversarial": 0}
    model = nerloom.train("light", "sample", out=tmp_path / "m", overrides=overrides)
    shutil.rmtree(source)
    assert nerloom.load(tmp_path / "m").evaluate("sample") == model.evaluate("sample")
    assert model.evaluate("sample").f1 > 0.9
    nerloom.train(
        data="sample", init=tmp_path / "m", out=tmp_path / "n", overrides=["training.epochs=1"]
    )
