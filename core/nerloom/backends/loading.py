"""From a model's folder to a model that tags."""

import platform
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from nerloom import collector
from nerloom.backends.onnx.network import ExportedNetwork
from nerloom.data.reading import PathName
from nerloom.documents.document import Document
from nerloom.documents.labels import keep_labels
from nerloom.errors import NerloomError, explaining_missing_libraries, log, suggest
from nerloom.model import folder
from nerloom.model.assembly import Assembly, assemble
from nerloom.model.model import Model
from nerloom.model.pipeline import Pipeline
from nerloom.model.runner import Runner
from nerloom.model.steps import Parsing
from nerloom.registry import Registry
from nerloom.scoring.calibration import Calibration
from nerloom.specs.layers import Overrides
from nerloom.specs.spec import Spec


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
    return _load(folder.find(path), _network, device, overrides, min_score, only, registry)


def load_on_torch(home: Path, registry: Registry | None = None) -> Model:
    """A trained model on the CPU, passing over any graph beside its weights."""
    return _load(home, _torch_network, "cpu", (), 0, (), registry)


@collector.paused()
def _load(
    home: Path,
    network: Callable[[str, Assembly, Spec, Path], Runner],
    device: str,
    overrides: Overrides,
    min_score: float,
    only: Collection[str],
    registry: Registry | None,
) -> Model:
    manifest, stored = folder.read_manifest(home), folder.read_fitted(home)
    check_limits(min_score, only, manifest["labels"])
    spec, same_parts = folder.respecify(home, manifest, overrides, registry or Registry())
    saved = {slot: stored.get(slot) for slot in same_parts}
    assembly = Assembly(manifest["labels"], saved, home / folder.COMPONENTS, device)
    pipeline = assemble(
        spec, assembly, lambda sentences: network(device, assembly, spec, home), min_score=min_score
    )
    if line := manifest["training"].get("calibration"):
        pipeline = pipeline.calibrated(Calibration(**line))
    if only:
        pipeline = Pipeline([*pipeline.steps, partial(_with_only, only)])
    for step in pipeline.of_type(Parsing):
        if step.parser.version != manifest["parser_version"]:
            log.warning(
                f"{home} was trained with the parser {manifest['parser_version']!r} and now has "
                f"{step.parser.version!r}, so its results may differ."
            )
    return Model(pipeline, spec.as_dict(), manifest["labels"], manifest["training"])


def check_limits(min_score: float, only: Collection[str], labels: Collection[str]) -> None:
    if isinstance(only, str):
        raise NerloomError(f"`only` takes a list of labels, as in only=[{only!r}].")
    for label in only:
        if label not in labels:
            raise NerloomError(f"the model has no label {label!r}. {suggest(label, labels)}")
    if not 0 <= min_score <= 1:
        raise NerloomError(f"the least score must be from 0 to 1; got {min_score}.")


def _with_only(labels: Collection[str], documents: Sequence[Document]) -> list[Document]:
    return [keep_labels(document, labels) for document in documents]


def _network(device: str, assembly: Assembly, spec: Spec, home: Path) -> Runner:
    manifest = folder.read_manifest(home)
    if (export := manifest.get("export")) is not None:
        tolerance = export.get("tolerance")
        on_x86 = platform.machine().lower() in ("x86_64", "amd64")
        if export.get("int8") and tolerance is None and on_x86:
            log.warning(
                f"{home} is an int8 export of the first release, which can give noise on x86 "
                "processors without VNNI, and has no probe to tell. Export the model again."
            )
    elif "bundled" in manifest and device in ("auto", "cpu"):
        device, tolerance = "cpu", manifest["bundled"].get("tolerance")
    else:
        return _torch_network(device, assembly, spec, home)
    return ExportedNetwork(list(map(assembly.portable, spec.stages())), home, device, tolerance)


def _torch_network(device: str, assembly: Assembly, spec: Spec, home: Path) -> Runner:
    with explaining_missing_libraries():
        from nerloom.backends.torch.weights import load_network

    return load_network(assembly, spec, home, device)
