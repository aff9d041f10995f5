"""Lets a trained model tag without torch, and still train, with one copy of its weights.

`python -m nerloom.deployment.bundling FOLDER` adds a probe, and graphs that read the weights file.
Run it again whenever the weights change.
"""

import json
import sys
from pathlib import Path

import onnx

from nerloom.data.corpora import read_test
from nerloom.data.reading import Reader
from nerloom.deployment.agreement import Agreement
from nerloom.deployment.export import LEAST_AGREEMENT
from nerloom.deployment.graph import write_graphs
from nerloom.errors import NerloomError
from nerloom.model.folder import COMPONENTS, GRAPHS, WEIGHTS
from nerloom.model.loading import load, load_on_torch
from nerloom.model.probe import Probe

TYPES = {"F32": onnx.TensorProto.FLOAT, "F16": onnx.TensorProto.FLOAT16}


def bundle(folder: Path) -> Agreement:
    """Add the graphs. Returns how far they agree with the network on torch."""
    weights = _places_in(folder / WEIGHTS)
    original, documents = load_on_torch(folder), read_test("sample", Reader())[0]
    Probe.of(original._pipeline.network).save(folder / COMPONENTS)
    write_graphs(original, documents, folder, folded=False)
    for path in filter(Path.exists, (folder / name for name in GRAPHS)):
        path.write_bytes(_reading(weights, onnx.load(path)).SerializeToString())
    agreement = Agreement.between(original.tag(documents), load(folder).tag(documents))
    if agreement.share < LEAST_AGREEMENT[False]:
        raise NerloomError(f"{folder}: {agreement}")
    return agreement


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
            cast = onnx.helper.make_node("Cast", [stored.name], [own.name], to=own.data_type)
            model.graph.node.insert(0, cast)
            own.CopyFrom(stored)
    return model


if __name__ == "__main__":
    print(bundle(Path(sys.argv[1])))
