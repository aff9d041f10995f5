"""Every module is in the right mode at every step, so dropout is real and a resume is exact."""

import pytest
import torch
from safetensors.torch import load_file
from transformers import BertModel

import nerloom
from nerloom.api import Component, Logger, Mixer, hookimpl

DOCUMENTS = [
    nerloom.Document(str(n), f"{'the ' * n}gout", [nerloom.Entity(4 * n, 4 * n + 4, "Disease")])
    for n in range(12)
]


def spec_of(bert, **options):
    encoder = {"name": "transformer", "model": str(bert), **options}
    training = {"epochs": 3, "batch_size": 3, "checkpoint_minutes": 0}
    return {"encoder": encoder, "loggers": [], "training": training}


@pytest.fixture
def modes(monkeypatch):
    """Those of BERT's dropout, in each pass that is part of a training step."""
    seen, forward = [], BertModel.forward

    def watched(self, *inputs, **named):
        if torch.is_grad_enabled():
            seen.append(self.embeddings.dropout.training)
        return forward(self, *inputs, **named)

    monkeypatch.setattr(BertModel, "forward", watched)
    return seen


@pytest.mark.parametrize("dev", [DOCUMENTS, None], ids=["dev", "no dev"])
def test_a_transformer_has_dropout_at_every_step(bert, modes, tmp_path, dev):
    nerloom.train(spec_of(bert), train=DOCUMENTS, dev=dev, out=tmp_path)
    assert modes == [True] * 12


def test_a_frozen_transformer_never_has_dropout(bert, modes, tmp_path):
    nerloom.train(spec_of(bert, frozen=True), train=DOCUMENTS, out=tmp_path / "base")
    nerloom.train(init=tmp_path / "base", train=DOCUMENTS, out=tmp_path / "tuned")
    assert modes == [False] * 24


def test_a_plugins_layer_that_comes_in_eval_mode_trains_in_train_mode(bert, tmp_path):
    seen = set()

    class Pretrained(Mixer):
        def __init__(self, options, setup):
            super().__init__(options, setup)
            self.width, self.dropout = setup.width, torch.nn.Dropout().eval()

        def forward(self, states, mask, inputs):
            seen.add((torch.is_grad_enabled(), self.dropout.training))
            return states

    registry = nerloom.Registry()
    registry.add(Component("mixer", "pretrained", Pretrained))
    spec = spec_of(bert) | {"mixers": ["pretrained"]}
    nerloom.train(spec, train=DOCUMENTS, dev=DOCUMENTS, out=tmp_path, registry=registry)
    assert seen == {(True, True), (False, False)}


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("stop", [3, 7])
@pytest.mark.parametrize("dev", [DOCUMENTS, None], ids=["dev", "no dev"])
def test_a_resumed_transformer_ends_as_an_unbroken_one(bert, tmp_path, dev, stop, device):
    class Killer(Logger):
        @hookimpl
        def nerloom_step(self, step):
            if step.number == stop:
                raise KeyboardInterrupt

    def train(out, loggers=(), **settings):
        spec = spec_of(bert) | {"loggers": list(loggers)}
        settings |= {"train": DOCUMENTS, "dev": dev, "device": device, "registry": registry}
        nerloom.train(spec, out=tmp_path / out, **settings)
        return load_file(tmp_path / out / "weights.safetensors")

    registry = nerloom.Registry()
    registry.add(Component("logger", "killer", Killer))
    with pytest.raises(KeyboardInterrupt):
        train("broken", ["killer"])
    # A GPU's sums have no fixed order.
    gap = 0 if device == "cpu" else 1e-5
    torch.testing.assert_close(train("broken", resume=True), train("whole"), rtol=0, atol=gap)
