"""A model on disk. Loading unpickles nothing and runs no code from the folder."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerloom.data.reading import PathName
from nerloom.errors import NerloomError, log
from nerloom.registry import Registry
from nerloom.scoring.calibration import Calibration
from nerloom.specs.layers import Draft, Overrides
from nerloom.specs.spec import Spec, validate
from nerloom.storage import atomic

if TYPE_CHECKING:
    from nerloom.model.assembly import Assembly
    from nerloom.model.model import Model
    from nerloom.model.network import Network
    from nerloom.model.runner import Runner

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
COMPONENTS = "components"
FITTED = "fitted.json"
GRAPH = "network.onnx"
BUNDLED = Path(__file__).parent.parent / "bundled"


def load(
    path: PathName,
    *,
    device: str = "auto",
    overrides: Overrides = (),
    min_score: float = 0,
    registry: Registry | None = None,
) -> "Model":
    """Load a saved model, which leaves out the mentions scored below `min_score`.

    `overrides` may change its segmenter, parser and refiners.
    """
    check_min_score(min_score)
    folder = find(path)
    manifest, stored = read_manifest(folder), read_fitted(folder)
    spec, same_parts = respecify(folder, manifest, overrides, registry or Registry())

    # Only now, so that the faults above are reported without waiting for torch.
    from nerloom.model.assembly import Assembly
    from nerloom.model.model import Model
    from nerloom.model.pipeline import Pipeline

    saved = {slot: stored.get(slot) for slot in same_parts}
    assembly = Assembly(manifest["labels"], saved, folder / COMPONENTS)
    segmenter = assembly.build(spec.segmenter)
    parser = assembly.build(spec.parser) if spec.parser else None
    expected = manifest["parser_version"]
    if parser and parser.version != expected:
        log.warning(
            f"{folder} was trained with the parser {expected!r} and now has {parser.version!r}, "
            "so its results may differ."
        )
    run = _exported_network if "export" in manifest else _trained_network
    network = run(assembly, spec, folder, device)
    refiners = list(map(assembly.build, spec.refiners))
    line = manifest["training"].get("calibration")
    calibration = line and Calibration(**line)
    pipeline = Pipeline(segmenter, parser, network, refiners, calibration, min_score)
    return Model(pipeline, spec.as_dict(), manifest["labels"], manifest["training"])


def _trained_network(assembly: "Assembly", spec: Spec, folder: Path, device: str) -> "Runner":
    from nerloom.model.devices import choose_device, tagging_precision

    where, network = choose_device(device), assembly.network(spec)
    load_weights(network, folder)
    network.precision = tagging_precision(where, spec.training.precision)
    return network.to(where).eval()


def _exported_network(assembly: "Assembly", spec: Spec, folder: Path, device: str) -> "Runner":
    from nerloom.model.exported import ExportedNetwork

    return ExportedNetwork(list(map(assembly.portable, spec.stages())), folder, device)


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise NerloomError(f"the least score must be from 0 to 1; got {min_score}.")


def find(model: PathName) -> Path:
    """The folder with this path if it holds a model, or else the bundled model of this name."""
    bundled = {path.name: path for path in BUNDLED.glob("*")}
    return Path(model) if Path(model, MANIFEST).exists() else bundled.get(str(model), Path(model))


def checksum(folder: Path) -> str:
    """Of the weights, trained or exported."""
    with (folder / (GRAPH if "export" in read_manifest(folder) else WEIGHTS)).open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


def read_fitted(folder: Path) -> dict[str, Any]:
    return _read_json(folder / COMPONENTS / FITTED)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        trouble = f"it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise NerloomError(f"{folder}: not a model: {trouble}. Make one with `nerloom train`.")
    manifest = _read_json(folder / MANIFEST)
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NerloomError(
            f"{folder}: saved in format {version}, and this nerloom reads up to {FORMAT_VERSION}. "
            "Upgrade nerloom."
        )
    needed = {"format_version", "spec", "labels", "plugins", "parser_version", "training"}
    if missing := needed - manifest.keys():
        raise NerloomError(
            f"{folder / MANIFEST}: not nerloom's: it lacks {', '.join(sorted(missing))}."
        )
    return manifest


def save_components(folder: Path, assembly: "Assembly") -> None:
    with atomic(folder / COMPONENTS) as draft:
        for slot, part in assembly.parts.items():
            (draft / slot).mkdir(parents=True)
            part.save(draft / slot)
            if not any((draft / slot).iterdir()):
                (draft / slot).rmdir()
        (draft / FITTED).write_text(json.dumps(assembly.fitted), "utf-8")


def save_manifest(
    folder: Path, spec: Spec, assembly: "Assembly", training: Mapping[str, Any]
) -> None:
    """Written last: with it, the folder is a model."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "labels": assembly.labels,
        "spec": spec.as_dict(),
        "plugins": {
            choice.slot: {
                "kind": choice.entry.component.kind,
                "name": choice.entry.component.name,
                "distribution": choice.entry.distribution,
            }
            for choice in spec.pipeline()
        },
        "parser_version": getattr(assembly.parts.get("parser"), "version", None),
        "training": training,
    }
    with atomic(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def save_weights(network: "Network", folder: Path) -> None:
    from safetensors.torch import save_file

    # Copies, because safetensors refuses views of shared memory, as a GRU's weights are on CUDA.
    weights = {
        name: w.to("cpu", copy=True).contiguous() for name, w in network.state_dict().items()
    }
    with atomic(folder / WEIGHTS) as draft:
        save_file(weights, draft)
        # safetensors makes its files private, which would keep colleagues from loading the model.
        draft.chmod((folder / COMPONENTS / FITTED).stat().st_mode)


def load_weights(network: "Network", folder: Path, *, decoder: bool = True) -> None:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        weights = load_file(folder / WEIGHTS)
        if not decoder:
            weights = {name: w for name, w in weights.items() if not name.startswith("decoder.")}
            weights |= network.decoder.state_dict(prefix="decoder.")
        network.load_state_dict(weights)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise NerloomError(f"{folder / WEIGHTS}: damaged, or not this model's: {error}") from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError) as error:
        raise NerloomError(f"{path}: damaged or missing ({error}). Copy the model again.") from None


def respecify(
    folder: Path, manifest: Mapping[str, Any], overrides: Overrides, registry: Registry
) -> tuple[Spec, set[str]]:
    """The saved spec with overrides, and the slots that still hold the same component."""
    saved = {**manifest["spec"], "loggers": []}
    draft = Draft.of(saved, overrides)
    for slot in ("encoder", "mixers", "decoder"):
        if draft.values[slot] != saved[slot]:
            raise NerloomError(f"the {slot} of a trained model cannot be changed.")
    same_parts = set()
    for slot, plugin in manifest["plugins"].items():
        if draft.name_at(slot) != plugin["name"]:
            continue
        same_parts.add(slot)
        if all(e.component.name != plugin["name"] for e in registry.entries(plugin["kind"])):
            cure = (
                f"Install it with: pip install {plugin['distribution']}"
                if plugin["distribution"]
                else "It came from a script: add it to a Registry, and pass that as `registry`."
            )
            raise NerloomError(f"{folder} needs the {plugin['kind']} {plugin['name']!r}. {cure}")
    draft.name = str(folder / MANIFEST)
    return validate(draft, registry), same_parts
