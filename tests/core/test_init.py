import pytest
import torch
from safetensors.torch import load_file

import nerloom

STILL = ["--set=training.epochs=1", "--set=training.learning_rate=1e-9"]


def weight(folder, name):
    return load_file(folder / "weights.safetensors")[name]


def test_a_run_goes_on_from_a_models_weights_vocabulary_and_labels(cli, file, model, model_folder):
    data = file("a.conll", "gout\tB-Disease\n")
    status, _, err = cli("train", "--init", model_folder, "--train", data, "--out", "m", *STILL)
    assert status == 0 and "teaches nothing about Chemical" in err
    assert nerloom.load("m").evaluate("sample").labels == model.evaluate("sample").labels


def test_new_labels_get_a_new_decoder_on_the_old_encoder(cli, file, model_folder, tmp_path):
    data = file("a.conll", "BRCA1\tB-Gene\n")
    err = cli("train", "--init", model_folder, "--train", data, "--out", "m", *STILL).err
    assert "the decoder starts anew" in err and nerloom.load("m").labels == ["Gene"]
    name = "encoder.embedding.weight"
    torch.testing.assert_close(weight(tmp_path / "m", name), weight(model_folder, name))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gru-scanet --init MODEL --out m", "in its encoder"),
        ("--init MODEL --out MODEL --overwrite", "--init reads this folder"),
        ("--init absent --out m", "not a model"),
        ("--out m", "give a spec"),
    ],
)
def test_a_mistake_is_refused(cli, model_folder, arguments, message):
    given = [model_folder if word == "MODEL" else word for word in arguments.split()]
    status, _, err = cli("train", "--data", "sample", *given)
    assert status == 2 and message in err
