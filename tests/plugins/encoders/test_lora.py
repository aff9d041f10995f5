import pickle
import shutil

import onnx
import pytest
import torch
from safetensors.torch import load_file
from transformers import BertModel

import nerloom
from helpers import found
from nerloom import NerloomError
from nerloom.testing.corpus import tiny_corpus

CORPUS = tiny_corpus()


def train(base, out, epochs=1, **settings):
    spec = {
        "encoder": {"name": "transformer", "model": str(base), "lora": 4, **settings},
        "loggers": [],
        "training": {"epochs": epochs, "batch_size": 12, "learning_rate": 0.02},
    }
    return nerloom.train(spec, train=CORPUS * 20, out=out, device="cpu")


@pytest.fixture(scope="module")
def adapted(bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lora")
    return train(bert, folder, epochs=6, gradient_checkpointing=True), folder


@pytest.mark.slow
def test_only_the_adapters_learn_and_are_saved(adapted, bert):
    model, folder = adapted
    assert model.evaluate(CORPUS).f1 > 0.9
    saved = load_file(folder / "weights.safetensors")
    assert all("lora_" in name or name.startswith("decoder.") for name in saved)
    assert nerloom.load(folder).tag(CORPUS) == model.tag(CORPUS)
    assert pickle.loads(pickle.dumps(model)).tag(CORPUS) == model.tag(CORPUS)


@pytest.mark.slow
def test_an_export_merges_the_adapters(adapted, tmp_path):
    model, folder = adapted
    nerloom.export(folder, tmp_path / "e", check=CORPUS)
    shapes = [w.dims for w in onnx.load(tmp_path / "e/network.onnx").graph.initializer]
    assert [32, 32] in shapes and not any(4 in shape for shape in shapes)
    exported, original = nerloom.load(tmp_path / "e").tag(CORPUS), model.tag(CORPUS)
    assert found(*exported) == found(*original)


@pytest.mark.slow
def test_a_base_that_changed_or_went_is_named_and_an_export_needs_none(bert, tmp_path, monkeypatch):
    base = shutil.copytree(bert, tmp_path / "base")
    monkeypatch.chdir(tmp_path)
    expected = found(*train("base", tmp_path / "m").tag(CORPUS))
    monkeypatch.chdir(tmp_path / "m")  # the spec's relative path now leads nowhere
    nerloom.export(tmp_path / "m", tmp_path / "e", check=CORPUS)

    network = BertModel.from_pretrained(bert)
    with torch.no_grad():
        network.embeddings.word_embeddings.weight[5, 0] += 1
    network.save_pretrained(base)
    with pytest.raises(NerloomError, match="other weights"):
        nerloom.load(tmp_path / "m")
    shutil.rmtree(base)
    with pytest.raises(NerloomError, match="holds only LoRA adapters"):
        nerloom.load(tmp_path / "m")
    assert found(*nerloom.load(tmp_path / "e").tag(CORPUS)) == expected


def test_check_refuses_adapters_on_a_frozen_encoder(cli):
    outcome = cli("check", "biobert", "--set", "encoder.lora=8", "--set", "encoder.frozen=true")
    assert outcome.status == 2 and "frozen" in outcome.err
