import json
import shutil
import sys

import pytest
import torch

import nerloom
from helpers import REGISTRY, TINY_SPEC, found, run
from nerloom import NerloomError, Registry
from nerloom.api import Component, Mixer
from nerloom.testing.corpus import EXTREMES, tiny_corpus

QUICK = {"training.epochs": 1, "training.batch_size": 12, "training.learning_rate": 0.02}
SMALL = {
    "biobygans": {"mixers.1.layers": 2, "mixers.1.heads": 2, "mixers.1.units": 16},
    "gru-scanet": {"encoder.embedding": 32, "encoder.hidden": 16},
    "light": {"encoder.vector_width": 8, "mixers.0.hidden": 16},
}


@pytest.fixture(scope="module")
def exported(model_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "model"
    assert nerloom.export(model_folder, folder).share == 1
    return folder


@pytest.mark.parametrize(
    ("spec", "changes"),
    [
        ("biobygans", {}),
        ("biobygans", {"decoder": "span", "mixers.1.v2": True, "mixers.1.residual": True}),
        ("gru-scanet", {}),
        ("light", {}),
    ],
)
def test_an_export_tags_as_its_original_does(spec, changes, bert, treebank, tmp_path):
    overrides = QUICK | SMALL[spec] | changes | {"loggers": [], "refiners": []}
    if spec == "biobygans":
        overrides["parser"] = {"name": "conllu", "files": str(treebank)}
        overrides |= {"encoder.model": str(bert), "encoder.window": 32}
    if spec == "light":
        overrides["encoder.vectors"] = str(bert)
    corpus = tiny_corpus()
    model = nerloom.train(spec, train=corpus * 40, out=tmp_path / "m", overrides=overrides)
    agreement = nerloom.export(tmp_path / "m", tmp_path / "fp32", check=corpus)
    assert agreement.shared == agreement.mentions > 0 and agreement.score_gap < 1e-4
    assert nerloom.export(tmp_path / "m", tmp_path / "int8", check=corpus, int8=True).share > 0.8

    shutil.rmtree(tmp_path / "m")
    export = nerloom.load(tmp_path / "fp32", registry=REGISTRY)
    for text in [corpus[0].text, *EXTREMES]:
        assert found(export.tag(text)) == found(model.tag(text))


def test_tag_and_evaluate_import_no_torch(exported, model):
    script = (
        "import atexit, sys\nfrom nerloom.cli import main\n"
        "atexit.register(lambda: print('torch' in sys.modules))\nmain(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script]
    tagged, torch_used = run(*command, "tag", exported, "--text", "Heparin for gout.").splitlines()
    entities = [(e["start"], e["end"], e["label"]) for e in json.loads(tagged)["entities"]]
    assert (entities, torch_used) == (found(model.tag("Heparin for gout.")), "False")
    scores, torch_used = run(*command, "evaluate", exported, "sample", "--json").rsplit(None, 1)
    assert (json.loads(scores)["f1"], torch_used) == (model.evaluate("sample").f1, "False")


class Preparing(Mixer):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.width = setup.width

    def prepare(self, sentence):
        return {"length": len(sentence.words)}

    def forward(self, states, mask, inputs):
        return states


class Untraceable(Mixer):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.width = setup.width

    def forward(self, states, mask, inputs):
        return torch.fft.rfft(states, n=2 * self.width - 1).real


@pytest.mark.parametrize("factory", [Preparing, Untraceable])
def test_a_component_that_cannot_be_exported_is_named(factory, tmp_path):
    registry = Registry()
    registry.add(Component("mixer", "odd", factory))
    spec = TINY_SPEC | {"mixers": ["odd"]}
    nerloom.train(spec, train=tiny_corpus(), out=tmp_path / "m", registry=registry)
    with pytest.raises(NerloomError, match=r"the mixer 'odd' .*cannot be exported"):
        nerloom.export(tmp_path / "m", tmp_path / "e", reader=nerloom.Reader(registry=registry))
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_nothing_is_overwritten(cli, exported, model_folder):
    assert "--overwrite" in cli("export", model_folder, "--out", exported).err
    assert "in use" in cli("export", model_folder, "--out", model_folder, "--overwrite").err
    assert "an export already" in cli("export", exported, "--out", "again").err


def test_an_export_cannot_be_trained_on(cli, exported):
    status, _, err = cli("train", "--init", exported, "--data", "sample", "--out", "tuned")
    assert status == 2 and "export" in err


def test_a_damaged_graph_is_named(cli, exported, tmp_path):
    (shutil.copytree(exported, tmp_path / "copy") / "network.onnx").write_bytes(b"cut")
    assert "network.onnx: damaged" in cli("tag", "copy", "--text", "gout").err
