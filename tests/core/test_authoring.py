"""Building on a built-in, the starters, and options that no schema can hold."""

import importlib
import json
from typing import Annotated

import numpy as np
import pytest
from pydantic import ConfigDict

import nerloom
from helpers import TINY_SPEC
from nerloom import NerloomError, Registry
from nerloom.api import Choice, Component, Options, built_in
from nerloom.authoring.reference import markdown, spec_schema
from nerloom.authoring.scaffold import new_plugin
from nerloom.specs.spec import load_spec
from nerloom.testing import check_component
from nerloom.testing.corpus import tiny_corpus

SOFTMAX = built_in("decoder", "softmax")


class SmoothedOptions(SOFTMAX.options):
    smoothing: float = 0.01


class Smoothed(SOFTMAX.load()):
    def loss(self, scores, mask, inputs):
        spread = -scores.log_softmax(-1)[mask].mean(-1).sum()
        return super().loss(scores, mask, inputs) + self.options.smoothing * spread


@pytest.mark.slow
def test_a_plugin_builds_on_a_built_in_by_its_name():
    registry = Registry()
    registry.add(Component("decoder", "mine", Smoothed, SmoothedOptions, portable=SOFTMAX.portable))
    check_component("decoder", "mine", {"scheme": "bioes", "smoothing": 0.1}, registry=registry)
    with pytest.raises(NerloomError, match="Did you mean 'crf'"):
        built_in("decoder", "crff")


def test_an_option_may_hold_one_component_with_a_default():
    class WrapperOptions(Options):
        inner: Annotated[Choice, "mixer"] = "bilstm"

    registry = Registry()
    registry.add(Component("mixer", "wrapper", "nowhere:Wrapper", WrapperOptions))
    spec = load_spec(TINY_SPEC | {"mixers": ["wrapper"]}, registry)
    assert spec.as_dict()["mixers"][0]["inner"]["hidden"] == 128
    with pytest.raises(NerloomError, match=r"mixers\.0\.inner: 'gat' needs a parse"):
        load_spec(TINY_SPEC | {"mixers": [{"name": "wrapper", "inner": "gat"}]}, registry)


@pytest.mark.slow
def test_a_scaffolded_encoder_and_decoder_export(tmp_path, monkeypatch):
    registry, corpus = Registry(), tiny_corpus()
    for kind in ("encoder", "decoder"):
        monkeypatch.syspath_prepend(new_plugin(f"fresh-{kind}", kind, tmp_path) / "src")
        registry.add(*importlib.import_module(f"nerloom_fresh_{kind}").nerloom_components())
    spec = TINY_SPEC | {"encoder": "fresh-encoder", "decoder": "fresh-decoder"}
    nerloom.train(spec, train=corpus * 10, out=tmp_path / "m", registry=registry)
    agreement = nerloom.export(tmp_path / "m", tmp_path / "e", check=corpus, registry=registry)
    assert agreement.shared == agreement.mentions > 0


@pytest.mark.parametrize("allowed", [False, True])
def test_a_numpy_option_costs_only_its_own_component(allowed, caplog):
    class ArrayOptions(Options):
        model_config = ConfigDict(arbitrary_types_allowed=allowed)
        weights: np.ndarray | None = None

    registry = Registry()
    registry.add(Component("mixer", "arrayed", "nowhere:Arrayed", ArrayOptions))
    for text in (json.dumps(spec_schema(registry)), markdown(registry)):
        assert "bilstm" in text and "arrayed" not in text
    assert "the mixer 'arrayed' of a script was left out" in caplog.text
    with pytest.raises(NerloomError, match=r"mixers\.0"):
        load_spec(TINY_SPEC | {"mixers": [{"name": "arrayed", "weights": [1]}]}, registry)
