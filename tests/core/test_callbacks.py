"""What a callback can do to training, and optimisers by name."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest
import torch
from accelerate import Accelerator

import nerloom
from helpers import REGISTRY, ROOT, TINY_SPEC
from nerloom.api import Callback, Component, Setup
from nerloom.model.folder import SavedModel
from nerloom.specs.spec import load_spec
from nerloom.specs.training import OPTIMIZERS
from nerloom.testing import check_component
from nerloom.testing.corpus import tiny_corpus


def registry_with(factory, *options):
    registry = nerloom.Registry()
    registry.add(Component("callback", "mine", factory, *options))
    return registry


def train(out, registry=REGISTRY, **training):
    """The records of the steps, and those of the evaluations."""
    spec = TINY_SPEC | {"training": {"epochs": 3, "batch_size": 4} | training}
    data = {"train": tiny_corpus(), "dev": tiny_corpus()}
    nerloom.train(spec, out=out, registry=registry, device="cpu", **data)
    records = [json.loads(line) for line in (out / "metrics.jsonl").read_text().splitlines()]
    return [r for r in records if "loss" in r], [r for r in records if "dev" in r]


class StepPerWord(Callback):
    def loss(self, batch, scores):
        return self.step * batch.word_mask.sum().float()


def test_each_loss_is_logged_apart_and_the_model_loads_without_the_callback(tmp_path):
    steps, _ = train(tmp_path, registry_with(StepPerWord), callbacks=["mine"])
    for step in steps:
        assert step["losses"] == {
            "crf": pytest.approx(step["loss"] - step["step"], abs=1e-4),
            "mine": step["step"],
        }
    assert nerloom.load(tmp_path, registry=REGISTRY).tag("Gout.").text == "Gout."
    with pytest.raises(nerloom.NerloomError, match="unknown callback 'mine'"):
        nerloom.train(init=tmp_path, train=tiny_corpus(), out=tmp_path.with_name("tuned"))


def test_callbacks_are_a_list_or_null():
    assert load_spec(TINY_SPEC, REGISTRY, ["training.callbacks=null"]).training.callbacks == []
    with pytest.raises(nerloom.NerloomError, match=r"as in `callbacks: \[NAME\]`"):
        load_spec(TINY_SPEC, REGISTRY, ["training.callbacks=average"])


class StopsAtStep2(Callback):
    def after_step(self):
        self.should_stop = self.step == 2


class StopsAtEpoch2(Callback):
    def after_evaluation(self, evaluation):
        self.should_stop = evaluation.epoch == 2


def test_a_callback_stops_the_run_after_a_step_or_an_evaluation(tmp_path):
    steps, evaluations = train(tmp_path / "a", registry_with(StopsAtStep2), callbacks=["mine"])
    assert len(steps) == 2 and [evaluation["step"] for evaluation in evaluations] == [2]
    assert SavedModel.open(tmp_path / "a").manifest["training"]["finished"]
    _, evaluations = train(tmp_path / "b", registry_with(StopsAtEpoch2), callbacks=["mine"])
    assert len(evaluations) == 2


@pytest.mark.slow
def test_the_keys_are_short_for_the_callbacks(tmp_path):
    train(tmp_path / "keys", adversarial=2, average=0.5)
    callbacks = [{"name": "adversarial", "epsilon": 2}, {"name": "average", "decay": 0.5}]
    train(tmp_path / "list", callbacks=callbacks)
    train(tmp_path / "none")
    keys, listed, none = (
        SavedModel.open(tmp_path / n).checksum() for n in ("keys", "list", "none")
    )
    assert keys == listed != none


class Forgetful(Callback):
    calls = 0

    def loss(self, batch, scores):
        self.calls += 1
        return self.calls * 1e-3 * scores.square().sum()


@pytest.mark.slow
def test_the_check_finds_state_that_a_checkpoint_lacks():
    with pytest.raises(AssertionError, match="resuming: a resumed run ends with other weights"):
        check_component("callback", "mine", registry=registry_with(Forgetful))


@pytest.fixture
def rdrop_plugin(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/nerloom-rdrop/src")
    return import_module("nerloom_rdrop").nerloom_components()[0]


def test_rdrop_trains_with_a_crf_beside_adversarial_training(rdrop_plugin, tmp_path):
    registry = registry_with(rdrop_plugin.factory, rdrop_plugin.options)
    steps, _ = train(tmp_path, registry, callbacks=["mine"], adversarial=1, epochs=1)
    assert all(0.5 < step["losses"]["mine"] / step["losses"]["crf"] < 2 for step in steps)


def test_rdrop_adds_a_second_pass_and_the_symmetric_divergence(rdrop_plugin):
    first, second = torch.randn(2, 1, 3, 5, generator=torch.Generator().manual_seed(0))
    rdrop = rdrop_plugin.load()(rdrop_plugin.options(alpha=4), Setup())
    rdrop.network = SimpleNamespace(losses=lambda batch: ({"decoder": 7}, second))
    batch = SimpleNamespace(word_mask=torch.tensor([[True, True, False]]))
    p, q = (torch.distributions.Categorical(logits=logits[0, :2]) for logits in (first, second))
    both_ways = torch.distributions.kl_divergence(p, q) + torch.distributions.kl_divergence(q, p)
    torch.testing.assert_close(rdrop.loss(batch, first), 7 + 4 * both_ways.sum() / 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimiser_takes_steps(name, tmp_path, monkeypatch):
    used, prepare = [], Accelerator.prepare_optimizer

    def watched(accelerator, optimizer, **settings):
        used.append(optimizer)
        return prepare(accelerator, optimizer, **settings)

    monkeypatch.setattr(Accelerator, "prepare_optimizer", watched)
    train(tmp_path, optimizer={"name": name.upper(), "maximize": False}, epochs=1)
    assert type(used[0]).__name__.lower() == name and (used[0].state or name == "sgd")


def test_an_optimisers_arguments_are_set_by_path_and_checked(tmp_path):
    settings = ["training.optimizer=sgd", "training.optimizer.momentum=0.9"]
    optimizer = load_spec(TINY_SPEC, REGISTRY, settings).training.optimizer
    assert optimizer == {"name": "sgd", "momentum": 0.9}
    for faulty, message in [
        ("adamm", "Did you mean 'adam'"),
        ({"lr": 1}, "set training.learning_rate"),
        ({"name": "sgd", "betas": 1}, "training.optimizer: .*betas"),
    ]:
        with pytest.raises(nerloom.NerloomError, match=message):
            train(tmp_path, optimizer=faulty)
