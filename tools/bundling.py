"""Lets a trained model tag without torch, and still train, with one copy of its weights.

    python tools/bundling.py FOLDER

It adds a probe, and graphs that read the weights file. Their LSTMs run in int8, as in an export.
Run it again whenever the weights change.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file, save

from nerloom import NerloomError, Reader, Registry
from nerloom.backends.export.agreement import Agreement
from nerloom.backends.export.byte_lstm import with_byte_lstms
from nerloom.backends.export.export import try_out
from nerloom.backends.export.graph import write_graphs
from nerloom.backends.export.int8 import lstm_limit
from nerloom.backends.loading import load_on
from nerloom.backends.onnx.probe import Probe
from nerloom.data.corpora import read_test
from nerloom.files.storage import write_json
from nerloom.model.folder import COMPONENTS, GRAPHS, MANIFEST, WEIGHTS, SavedModel
from nerloom_encoders.lexical import subwords

LEAST_AGREEMENT = 0.95
TYPES = {"F32": onnx.TensorProto.FLOAT, "F16": onnx.TensorProto.FLOAT16}


def bundle(folder: Path) -> Agreement:
    """Add the graphs. Returns how far they agree with the network on torch."""
    _share_vectors(folder)
    saved, registry = SavedModel.trained(folder), Registry()
    manifest = {key: value for key, value in saved.manifest.items() if key != "bundled"}
    original = load_on("torch", saved, saved.spec(registry))
    documents, weights = read_test("sample", Reader())[0], _places_in(folder / WEIGHTS)
    limit = lstm_limit(original, documents)
    Probe.of(original.network).save(folder / COMPONENTS)
    write_graphs(original, documents, folder, folded=False)
    for path in filter(Path.exists, (folder / name for name in GRAPHS)):
        graph = with_byte_lstms(onnx.load(path), limit) if limit else onnx.load(path)
        path.write_bytes(_reading(weights, graph).SerializeToString())
    write_json(folder / MANIFEST, manifest | {"bundled": {}})
    agreement, tolerance = try_out(folder, original, documents, registry)
    if agreement.share < LEAST_AGREEMENT:
        write_json(folder / MANIFEST, manifest, indent=2)
        raise NerloomError(f"{folder}: it stays on torch, as {agreement}")
    write_json(folder / MANIFEST, manifest | {"bundled": {"tolerance": tolerance}}, indent=2)
    return agreement


def copy_for_bundling(model: Path, home: Path) -> None:
    """With weights of half the size, and without the terminology, which is bundled already."""
    shutil.rmtree(home / COMPONENTS, ignore_errors=True)
    shutil.copytree(model / COMPONENTS, home / COMPONENTS, ignore=shutil.ignore_patterns("shared"))
    shutil.copy(model / MANIFEST, home)
    halves = {name: w.astype(np.float16) for name, w in load_file(model / WEIGHTS).items()}
    (home / WEIGHTS).write_bytes(save(halves))


def _share_vectors(folder: Path) -> None:
    """The biomedical vectors ship once, with their plugin."""
    for copy in list(folder.rglob(subwords.FILE)):
        if copy.read_bytes() == subwords.BUNDLED.read_bytes():
            copy.with_name(subwords.USES_BUNDLED).touch()
            copy.unlink()


def _places_in(path: Path) -> dict[str, onnx.TensorProto]:
    """By its name in a graph, each weight as a reference to its bytes in a safetensors file."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        base = file.tell()
    places = {}
    for name, entry in header.items():
        if entry.get("dtype") in TYPES:
            tensor = onnx.TensorProto(
                name=name, dims=entry["shape"], data_type=TYPES[entry["dtype"]]
            )
            tensor.data_location = tensor.EXTERNAL
            start, end = entry["data_offsets"]
            where = {"location": path.name, "offset": base + start, "length": end - start}
            for key, value in where.items():
                tensor.external_data.add(key=key, value=str(value))
            places[f"network.{name}"] = tensor
    return places


def _reading(weights: dict[str, onnx.TensorProto], model: onnx.ModelProto) -> onnx.ModelProto:
    for own in model.graph.initializer:
        if stored := weights.get(own.name):
            widening = onnx.helper.make_node("Cast", [stored.name], [own.name], to=own.data_type)
            model.graph.node.insert(0, widening)
            own.CopyFrom(stored)
    return model


if __name__ == "__main__":
    print(bundle(Path(sys.argv[1])))
