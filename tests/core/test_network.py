"""Pooling, losses from any stage, the cost of a batch, layer decay and the average of weights."""

import tracemalloc
from unittest.mock import patch

import pytest
import torch
from safetensors.torch import load_file

import nerloom
from helpers import REGISTRY, TINY_SPEC
from nerloom import NerloomError, Registry
from nerloom.api import Component, Mixer, Sentence, Span, built_in
from nerloom.backends.torch.network import Network
from nerloom.model.builder import Builder
from nerloom.specs.spec import load_spec
from nerloom.testing.corpus import tiny_corpus
from nerloom.training.learner import Learner
from nerloom.training.rates import parameter_groups

SENTENCES = [Sentence(["famotidine", "the", "zinc"], spans=[Span(0, 1, "X")]), Sentence(["asthma"])]


def network_of(spec, registry=REGISTRY, labels=("X",)):
    torch.manual_seed(0)
    return Network.of(load_spec(spec, registry), Builder(labels), SENTENCES).eval()


def batch_of(network):
    return network.collate(list(map(network.prepare, SENTENCES)))


def test_mean_pooling_averages_each_words_own_pieces(bert):
    network = network_of(
        {"encoder": {"name": "transformer", "model": str(bert)}, "pooling": "mean"}
    )
    batch = batch_of(network)
    pieces = next(network.states(batch))
    expected = [pieces[0, :2].mean(0), pieces[0, 2], pieces[0, 3:7].mean(0), pieces[1, :2].mean(0)]
    torch.testing.assert_close(network.pool(pieces, batch)[batch.word_mask], torch.stack(expected))


def test_pooling_is_checked_and_fixed_once_trained(model_folder):
    with pytest.raises(NerloomError, match="pooling: unknown pooling 'maen'"):
        load_spec("light", REGISTRY, ["pooling=maen"])
    with pytest.raises(NerloomError, match="pooling of a trained model"):
        nerloom.load(model_folder, overrides=["pooling=mean"])


class Passing(Mixer):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.width = setup.width

    def forward(self, states, mask, inputs):
        return states


class Penalising(Passing):
    def loss(self, states, mask, inputs):
        return states[mask].square().sum()


class HoldingALayerNamedLoss(Passing):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.loss = torch.nn.MSELoss()


def test_a_mixers_loss_is_added_to_the_decoders():
    losses = []
    for factory in (Passing, HoldingALayerNamedLoss, Penalising):
        registry = Registry()
        registry.add(Component("mixer", "mine", factory))
        network = network_of(TINY_SPEC | {"mixers": ["mine"]}, registry)
        losses.append(network(batch := batch_of(network)))
    penalty = next(network.states(batch))[batch.piece_mask].square().sum()
    torch.testing.assert_close(losses[1:], [losses[0], losses[0] + penalty])


@pytest.mark.parametrize(
    ("kind", "name", "method"), [("mixer", "terms", "collate"), ("decoder", "crf", "decode")]
)
def test_a_subclass_of_a_built_in_keeps_its_own_method_when_tagging(kind, name, method):
    parent, calls = built_in(kind, name), []

    def own(self, *arguments):
        calls.append(len(arguments))
        return getattr(parent.load(), method)(self, *arguments)

    registry = Registry()
    registry.add(
        Component(kind, "mine", type("Mine", (parent.load(),), {method: own}), parent.options)
    )
    network = network_of(
        TINY_SPEC | ({"mixers": ["mine"]} if kind == "mixer" else {"decoder": "mine"}), registry
    )
    network.predict([network.prepare(Sentence(["gout"] * n)) for n in (1, 2, 3)], 1)
    assert calls == [1 if method == "collate" else 2] * 3


def test_a_crf_of_200_labels_tags_2000_words_in_little_memory():
    network = network_of(TINY_SPEC, labels=["X", *map(str, range(199))])
    examples = [network.prepare(Sentence(["gout"]))] * 2000
    tracemalloc.start()
    try:
        assert len(network.predict(examples, 2048)) == 2000
        assert tracemalloc.get_traced_memory()[1] < 150e6  # in one batch, it takes 2.6 GB
    finally:
        tracemalloc.stop()


def test_rates_fall_from_the_top_layer_to_the_embeddings(bert):
    training = {"learning_rate": 1, "pretrained_learning_rate": 0.1, "layer_decay": 0.5}
    spec = {"encoder": {"name": "transformer", "model": str(bert)}, "training": training}
    network, options = network_of(spec), load_spec(spec, REGISTRY).training
    rates = {id(w): g["peak"] for g in parameter_groups(network, options, {}) for w in g["params"]}
    inner = network.encoder.network
    parts = network.decoder, inner.encoder.layer[0], inner.embeddings
    assert [{rates[id(w)] for w in part.parameters()} for part in parts] == [{1}, {0.1}, {0.05}]


def trained(out, average, *, stop_at=None, **settings):
    """The saved weights, and those before the first step and after each."""
    step, history = Learner.step, []

    def watched(learner, number, *arguments):
        if number == stop_at:
            raise KeyboardInterrupt
        weight = learner.network.decoder.linear.weight
        history.extend([] if history else [weight.detach().clone()])
        loss = step(learner, number, *arguments)
        history.append(weight.detach().clone())
        return loss

    overrides = {"training.average": average, "training.batch_size": 4}
    with patch.object(Learner, "step", watched):
        nerloom.train(TINY_SPEC, train=tiny_corpus(), out=out, overrides=overrides, **settings)
    return load_file(out / "weights.safetensors")["decoder.linear.weight"], history


def test_the_saved_weights_are_the_moving_average_of_an_unchanged_run(tmp_path):
    saved, history = trained(tmp_path / "averaged", 0.4)
    mean = history[0]
    for step, weight in enumerate(history[1:]):
        decay = min(0.4, (1 + step) / (10 + step))
        mean = decay * mean + (1 - decay) * weight
    torch.testing.assert_close(saved, mean)
    assert torch.equal(trained(tmp_path / "plain", 0)[0], history[-1])

    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", 0.4, stop_at=8)
    assert torch.equal(trained(tmp_path / "broken", 0.4, resume=True)[0], saved)
