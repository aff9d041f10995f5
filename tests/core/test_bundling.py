"""The bundled models' graphs, which read their weights files."""

import pickle
import shutil
import sys

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

import nerloom
from bundling import bundle
from helpers import ROOT, found, load_on_torch, read, run
from nerloom import NerloomError
from nerloom.backends.export.agreement import Agreement
from nerloom.backends.onnx import word_states
from nerloom.backends.torch import devices
from nerloom.model.folder import BUNDLED, WEIGHTS
from nerloom.testing.corpus import EXTREMES

NAMES = sorted(path.name for path in BUNDLED.iterdir())
TEXTS = [d.text for d in read(ROOT / "core/nerloom/data/sample/dev.jsonl")] + list(EXTREMES)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED / "biomedical", tmp_path / "copy")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_its_graph_tags_as_its_weights_do_on_torch(name):
    agreement = Agreement.between(
        nerloom.load(name).tag(TEXTS), load_on_torch(BUNDLED / name).tag(TEXTS)
    )
    assert agreement.mentions > 50 and agreement.share > 0.97 and agreement.score_gap < 0.1


@pytest.mark.parametrize("name", NAMES)
def test_a_texts_mentions_do_not_depend_on_its_batch(name):
    model = nerloom.load(name)
    agreement = Agreement.between(model.tag(TEXTS), list(map(model.tag, TEXTS)))
    assert agreement.shared == agreement.mentions > 50 and agreement.score_gap < 1e-3


def test_they_tag_without_importing_torch():
    script = (
        f"import nerloom, sys\nfor name in {NAMES}:\n"
        "    print(nerloom.load(name).tag('She had gout.').entities[0].text)\n"
        "print('torch' in sys.modules)"
    )
    assert run(sys.executable, "-c", script).split() == [*["gout"] * len(NAMES), "False"]


def test_tagging_imports_nothing_that_only_scores_or_compiles():
    script = (
        "import nerloom, sys; nerloom.load('biomedical-full').tag('Gout.'); print(*sys.modules)"
    )
    loaded = set(run(sys.executable, "-c", script).split())
    assert "nerloom_terminology.index.store" in loaded
    assert not loaded & {"nerloom.scoring.scores", "nerloom_terminology.index.compiling"}


def test_a_gpu_that_is_asked_for_gets_the_network_on_torch(monkeypatch):
    monkeypatch.setattr(devices, "choose_device", {"cuda": torch.device("meta")}.get)
    network = nerloom.load("biomedical", device="cuda").network
    assert {weight.device.type for weight in network.parameters()} == {"meta"}


@pytest.mark.slow
def test_an_export_of_one_stands_alone(copy, tmp_path):
    assert nerloom.export(copy, tmp_path / "export").share == 1
    shutil.rmtree(copy)
    exported = nerloom.load(tmp_path / "export")
    assert found(*exported.tag(TEXTS)) == found(*load_on_torch(BUNDLED / "biomedical").tag(TEXTS))


@pytest.mark.slow
def test_other_weights_are_refused_until_it_is_bundled_again(copy):
    halves = {name: w.astype(np.float16) for name, w in load_file(copy / WEIGHTS).items()}
    save_file(halves | {"decoder.linear.bias": halves["decoder.linear.bias"] + 1}, copy / WEIGHTS)
    with pytest.raises(NerloomError, match=r"damaged|computes wrongly"):
        nerloom.load(copy)
    assert bundle(copy).share > 0.97
    assert sum(graph.stat().st_size for graph in copy.glob("*.onnx")) < 80_000


def test_forgetting_words_changes_no_mention(monkeypatch):
    expected = found(*nerloom.load("biomedical").tag(TEXTS))
    monkeypatch.setattr(word_states, "WORDS_KEPT", 10)
    model = pickle.loads(pickle.dumps(nerloom.load("biomedical")))
    assert found(*map(model.tag, TEXTS)) == expected
    assert len(model.network.stages[0].known) < len({w for text in TEXTS for w in text.split()})
