"""From a model's folder to a model that tags, on the backend that suits it."""

from collections.abc import Collection
from typing import Literal

from nerloom import collector
from nerloom.backends.onnx.network import ExportedNetwork
from nerloom.backends.onnx.session import resolve_device
from nerloom.contracts.parts import PipelineStep
from nerloom.data.reading import PathName
from nerloom.errors import explaining_missing_libraries, log
from nerloom.model.builder import Builder
from nerloom.model.folder import SavedModel
from nerloom.model.model import Model
from nerloom.model.pipeline import Steps, labels_of
from nerloom.model.runner import Runner
from nerloom.model.saving import Recipe
from nerloom.model.steps import Filter, Recognising
from nerloom.model.voting import Voting
from nerloom.registry import Registry
from nerloom.specs.layers import Overrides
from nerloom.specs.spec import Spec

Backend = Literal["torch", "onnx"]


@collector.paused()
def load(
    path: PathName,
    *,
    device: str = "auto",
    overrides: Overrides = (),
    vocabulary: PathName | None = None,
    min_score: float | None = None,
    only: Collection[str] | None = None,
    sections: Collection[str] | None = None,
    registry: Registry | None = None,
) -> Model:
    """Load a saved model. `overrides` may change any component that does not train.

    `vocabulary` is a file of your own names. The model leaves out mentions that score below
    `min_score`, or lack one of the labels in `only` or the section types in `sections`. None
    stands for what the model was saved with.
    """
    saved = SavedModel.open(path)
    registry = registry or Registry()
    spec = saved.spec(registry, overrides, vocabulary)
    last = Filter(**saved.filter(min_score=min_score, only=only, sections=sections))
    if members := saved.members:
        voting = Voting([_voter(member, device, registry) for member in members])
        return _around(voting, saved, spec, saved.builder(spec), last)
    backend, device = _backend(saved, device)
    return load_on(backend, saved, spec, device, last)


def load_on(
    backend: Backend, saved: SavedModel, spec: Spec, device: str = "cpu", last: Filter | None = None
) -> Model:
    """A bundled model has the files of both backends."""
    builder = saved.builder(spec)
    network = (_on_torch if backend == "torch" else _on_onnx)(saved, spec, builder, device)
    recognising = Recognising(network, builder.labels, saved.calibration)
    return _around(recognising, saved, spec, builder, last)


def _backend(saved: SavedModel, device: str) -> tuple[Backend, str]:
    if "bundled" in saved.manifest and device in ("auto", "cpu"):
        return "onnx", "cpu"
    return "onnx" if saved.is_export else "torch", device


def _voter(member: SavedModel, device: str, registry: Registry) -> Steps:
    backend, device = _backend(member, device)
    spec = member.spec(registry, {"refiners": [], "linker": None, "qualifiers": []})
    return load_on(backend, member, spec, device).steps


def _around(
    recognising: PipelineStep, saved: SavedModel, spec: Spec, builder: Builder, last: Filter | None
) -> Model:
    steps = builder.around(spec, recognising)
    before = saved.manifest["parser_version"]
    if builder.parser and before not in (None, builder.parser.version):
        log.warning(
            f"{saved.path} was trained with the parser {before!r} and now has "
            f"{builder.parser.version!r}, so its results may differ."
        )
    if last:
        steps.append(last.among(labels_of(steps)))
    recipe = Recipe(saved.path.resolve(), spec, builder)
    return Model(steps, spec.as_dict(), saved.manifest["training"], recipe)


def _on_onnx(saved: SavedModel, spec: Spec, builder: Builder, device: str) -> Runner:
    builder.device = resolve_device(device)
    stages = [builder.build(choice, portable=True) for choice in spec.stages()]
    heads = [stages.pop() for _ in spec.of_kind("head")][::-1]
    record = saved.manifest.get("export") or saved.manifest.get("bundled", {})
    return ExportedNetwork(stages, heads, saved.path, device, record.get("tolerance"))


def _on_torch(saved: SavedModel, spec: Spec, builder: Builder, device: str) -> Runner:
    with explaining_missing_libraries():
        from nerloom.backends.torch.devices import choose_device
        from nerloom.backends.torch.network import Network
        from nerloom.backends.torch.weights import load_weights

    where = choose_device(device)
    builder.device = str(where)
    network = Network.of(spec, builder)
    load_weights(network, saved.path)
    return network.placed(where, spec.training.precision).eval()
