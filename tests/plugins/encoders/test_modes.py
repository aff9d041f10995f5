"""Dropout and gradient checkpointing follow the network's mode, and no mode fetches a kernel."""

import pytest
import torch
import transformers
from transformers.models.bert.modeling_bert import BertOutput

import nerloom
from helpers import REGISTRY
from nerloom import Document, Entity

DOCUMENTS = [Document("1", "aspirin eased the gout", [Entity(0, 7, "X")])]


@pytest.fixture
def layer_calls(monkeypatch):
    """For each pass through a BERT layer while gradients are kept: whether it had dropout."""
    calls, forward = [], BertOutput.forward

    def spy(layer, *arguments, **settings):
        if torch.is_grad_enabled():
            calls.append(all(module.training for module in layer.modules()))
        return forward(layer, *arguments, **settings)

    monkeypatch.setattr(BertOutput, "forward", spy)
    return calls


def train_one_step(encoder, out, **settings):
    spec = encoder and {"encoder": encoder, "loggers": []}
    settings |= {"overrides": {"training.epochs": 1}, "device": "cpu", "registry": REGISTRY}
    return nerloom.train(spec, train=DOCUMENTS, out=out, **settings)


def transformer(folder, **options):
    return {"name": "transformer", "model": str(folder), **options}


@pytest.mark.parametrize("options", [{}, {"lora": 2}])
@pytest.mark.parametrize("stacked", [False, True])
def test_the_first_step_has_dropout(stacked, options, bert, layer_calls, tmp_path):
    encoder = transformer(bert, **options)
    train_one_step({"name": "stack", "encoders": [encoder]} if stacked else encoder, tmp_path)
    assert layer_calls == [True]


def test_the_first_step_computes_a_checkpointed_layer_twice(bert, layer_calls, tmp_path):
    train_one_step(transformer(bert, gradient_checkpointing=True), tmp_path)
    assert layer_calls == [True, True]


def test_a_frozen_encoder_has_no_dropout_when_new_or_fine_tuned(bert, layer_calls, tmp_path):
    train_one_step(transformer(bert, frozen=True), tmp_path / "base")
    train_one_step(None, tmp_path / "tuned", init=tmp_path / "base")
    assert layer_calls == [False, False]


def test_no_kernel_is_sought_in_training_tagging_or_conversion(bert, cli, monkeypatch, tmp_path):
    sought = []
    monkeypatch.setattr(transformers.modeling_utils, "kernelize", lambda *a, **k: sought.append(a))
    train_one_step(transformer(bert), tmp_path / "model").tag("gout")
    assert cli("export", "model", "--to", "transformers", "--out", "classifier").status == 0
    assert cli("import", "classifier", "--out", "imported").status == 0
    assert not sought
