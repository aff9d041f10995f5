"""Lets a trained model tag without torch, and still train, with one copy of its weights.

`python -m nerloom.backends.export.bundling FOLDER` adds a probe, and graphs that read the weights
file. Their LSTMs run in int8. Run it again whenever the weights change.
"""

import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import cast

import onnx
from torch.nn import LSTM

from nerloom.backends.export.agreement import Agreement
from nerloom.backends.export.byte_lstm import with_byte_lstms
from nerloom.backends.export.graph import write_graphs
from nerloom.backends.loading import load, load_on_torch
from nerloom.backends.onnx.probe import Probe
from nerloom.backends.torch.network import Network
from nerloom.data.corpora import read_test
from nerloom.data.reading import Reader
from nerloom.documents.document import Document
from nerloom.errors import NerloomError
from nerloom.files.storage import write_json
from nerloom.model.folder import COMPONENTS, GRAPHS, MANIFEST, WEIGHTS, read_manifest
from nerloom.model.model import Model

LEAST_AGREEMENT = 0.95
# Other text gives the LSTMs somewhat larger inputs than the sample does.
HEADROOM = 1.25
TYPES = {"F32": onnx.TensorProto.FLOAT, "F16": onnx.TensorProto.FLOAT16}


def bundle(folder: Path) -> Agreement:
    """Add the graphs. Returns how far they agree with the network on torch."""
    manifest, weights = read_manifest(folder), _places_in(folder / WEIGHTS)
    original, documents = load_on_torch(folder), read_test("sample", Reader())[0]
    expected, largest = _tagged_and_largest_input(original, documents)
    probe = Probe.of(original._pipeline.network)
    probe.save(folder / COMPONENTS)
    write_graphs(original, documents, folder, folded=False)
    for path in filter(Path.exists, (folder / name for name in GRAPHS)):
        graph = with_byte_lstms(onnx.load(path), round(HEADROOM * largest, 1))
        path.write_bytes(_reading(weights, graph).SerializeToString())
    write_json(folder / MANIFEST, manifest | {"bundled": {}})
    bundled = load(folder)
    agreement = Agreement.between(expected, bundled.tag(documents))
    if agreement.share < LEAST_AGREEMENT:
        write_json(folder / MANIFEST, {k: v for k, v in manifest.items() if k != "bundled"}, 2)
        raise NerloomError(f"{folder}: it stays on torch, as {agreement}")
    tolerance = probe.tolerance(bundled._pipeline.network)
    write_json(folder / MANIFEST, manifest | {"bundled": {"tolerance": tolerance}}, indent=2)
    return agreement


def _tagged_and_largest_input(
    model: Model, documents: Sequence[Document]
) -> tuple[list[Document], float]:
    """Some documents tagged, and the largest value that any LSTM was given for them."""
    sizes = [0.0]
    layers = [m for m in cast(Network, model._pipeline.network).modules() if isinstance(m, LSTM)]
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(
                layer.register_forward_pre_hook(lambda _, x: sizes.append(x[0].abs().max().item()))
            )
        return model.tag(documents), max(sizes)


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
