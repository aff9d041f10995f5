"""From a model's folder to a model that tags, on the backend that suits it."""

from collections.abc import Collection
from typing import Literal

from nerloom import collector
from nerloom.backends.onnx.network import ExportedNetwork
from nerloom.backends.onnx.session import resolve_device
from nerloom.data.reading import PathName
from nerloom.errors import explaining_missing_libraries, log
from nerloom.model.builder import Builder
from nerloom.model.folder import SavedModel
from nerloom.model.model import Model
from nerloom.model.runner import Runner
from nerloom.model.steps import Filter, Recognising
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
    min_score: float = 0,
    only: Collection[str] = (),
    registry: Registry | None = None,
) -> Model:
    """Load a saved model, which leaves out the mentions scored below `min_score`.

    Given `only`, it keeps just those labels. `overrides` may change any component that does
    not train.
    """
    saved = SavedModel.open(path)
    is_bundled = "bundled" in saved.manifest and device in ("auto", "cpu")
    backend: Backend = "onnx" if saved.is_export or is_bundled else "torch"
    spec = saved.spec(registry or Registry(), overrides)
    model = load_on(backend, saved, spec, "cpu" if is_bundled else device)
    last = Filter.among(model.labels, min_score, only)
    return Model([*model.steps, last], model.spec, model.training)


def load_on(backend: Backend, saved: SavedModel, spec: Spec, device: str = "cpu") -> Model:
    """A bundled model has the files of both backends."""
    builder = saved.builder(spec)
    network = (_on_torch if backend == "torch" else _on_onnx)(saved, spec, builder, device)
    steps = builder.around(spec, Recognising(network, builder.labels, saved.calibration))
    if builder.parser and builder.parser.version != (before := saved.manifest["parser_version"]):
        log.warning(
            f"{saved.path} was trained with the parser {before!r} and now has "
            f"{builder.parser.version!r}, so its results may differ."
        )
    return Model(steps, spec.as_dict(), saved.manifest["training"])


def _on_onnx(saved: SavedModel, spec: Spec, builder: Builder, device: str) -> Runner:
    builder.device = resolve_device(device)
    stages = [builder.build(choice, portable=True) for choice in spec.stages()]
    record = saved.manifest.get("export") or saved.manifest.get("bundled", {})
    return ExportedNetwork(stages, saved.path, device, record.get("tolerance"))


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
