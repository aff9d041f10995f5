import json
import pickle
import platform
import shutil
import sys

import numpy as np
import onnx
import onnxruntime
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.fixture(scope="module")
def quantized(model_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("int8") / "model"
    nerloom.export(model_folder, folder, int8=True)
    return folder


def matrices(graph):
    return [t for t in graph.graph.initializer if t.data_type == t.INT8 and len(t.dims) > 1]


def test_two_products_of_int8_weights_fit_the_16_bits_that_x86_adds_them_in(quantized):
    weights = map(onnx.numpy_helper.to_array, matrices(onnx.load(quantized / "network.onnx")))
    assert 2 * 255 * max(abs(matrix.astype(int)).max() for matrix in weights) < 2**15


def test_an_export_that_computes_wrongly_is_refused(cli, quantized, tmp_path):
    path = shutil.copytree(quantized, tmp_path / "copy") / "network.onnx"
    assert cli("tag", "copy", "--text", "gout").err == ""
    graph = onnx.load(path)
    for matrix in matrices(graph):
        saturated = onnx.numpy_helper.to_array(matrix).clip(-32, 32)
        matrix.CopyFrom(onnx.numpy_helper.from_array(saturated, matrix.name))
    onnx.save(graph, path)
    status, out, err = cli("tag", "copy", "--text", "gout")
    assert (status, out) == (2, "") and "computes wrongly on this machine" in err


def test_scores_that_are_not_numbers_are_refused(exported, monkeypatch):
    run = onnxruntime.InferenceSession.run
    monkeypatch.setattr(
        onnxruntime.InferenceSession, "run", lambda *given: [s * np.nan for s in run(*given)]
    )
    with pytest.raises(NerloomError, match="computes wrongly"):
        nerloom.load(exported)


def test_a_damaged_probe_is_named(cli, exported, tmp_path):
    probe = shutil.copytree(exported, tmp_path / "copy") / "components" / "probe.npz"
    probe.write_bytes(probe.read_bytes()[:100])
    assert "probe.npz: damaged" in cli("tag", "copy", "--text", "gout").err


@pytest.mark.parametrize(("machine", "warns"), [("x86_64", True), ("arm64", False)])
def test_an_int8_export_with_no_probe_loads(machine, warns, cli, quantized, tmp_path, monkeypatch):
    old = shutil.copytree(quantized, tmp_path / "old")
    (old / "components" / "probe.npz").unlink()
    manifest = json.loads((old / "model.json").read_text())
    del manifest["export"]["tolerance"]
    manifest["format_version"] = 1  # which had one calibration for all labels
    manifest["training"]["calibration"] = manifest["training"]["calibration"]["Disease"]
    (old / "model.json").write_text(json.dumps(manifest))
    monkeypatch.setattr(platform, "machine", lambda: machine)
    status, out, err = cli("tag", old, "--text", "Heparin for gout.")
    assert (status, out) == cli("tag", quantized, "--text", "Heparin for gout.")[:2]
    assert ("VNNI" in err) == warns


def test_an_export_can_be_pickled(exported, model):
    copy = pickle.loads(pickle.dumps(nerloom.load(exported)))
    assert found(copy.tag("Heparin for gout.")) == found(model.tag("Heparin for gout."))


@pytest.fixture
def unusable_gpu(monkeypatch):
    """As onnxruntime-gpu without its libraries, which prints and falls back to the CPU."""
    session, preloaded = onnxruntime.InferenceSession, []

    def falling_back(path, settings, providers):
        print(f"EP Error when using {providers}")
        return session(path, settings, ["CPUExecutionProvider"])

    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: preloaded.append(True))
    monkeypatch.setattr(onnxruntime, "InferenceSession", falling_back)
    yield
    assert preloaded


def test_a_gpu_that_was_asked_for_is_never_swapped_for_the_cpu(cli, exported, unusable_gpu):
    status, out, err = cli("tag", exported, "--text", "gout", "--device", "cuda")
    assert (status, out) == (2, "") and "cannot use the GPU" in err


def test_auto_says_that_it_fell_back_and_keeps_stdout_clean(cli, exported, unusable_gpu):
    status, out, err = cli("tag", exported, "--text", "gout")
    assert (status, json.loads(out)["text"]) == (0, "gout") and "runs on the CPU" in err


def test_an_export_out_of_memory_goes_on_in_smaller_batches(exported, model, monkeypatch):
    run, refused = onnxruntime.InferenceSession.run, []

    def limited(session, outputs, inputs):
        if len(inputs["word_mask"]) > 2:
            refused.append(inputs)
            fail = onnxruntime.capi.onnxruntime_pybind11_state.RuntimeException
            raise fail("Failed to allocate memory for requested buffer of size 4096")
        return run(session, outputs, inputs)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", limited)
    tagged = nerloom.load(exported).tag(tiny_corpus())
    assert found(*tagged) == found(*model.tag(tiny_corpus())) and refused
