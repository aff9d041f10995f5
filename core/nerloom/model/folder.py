"""A model on disk. Loading unpickles nothing and runs no code from the folder."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nerloom.contracts.kinds import KEYS
from nerloom.data.reading import PathName
from nerloom.errors import NerloomError
from nerloom.files.storage import atomic, remove
from nerloom.model.assembly import Assembly
from nerloom.registry import Registry
from nerloom.specs.layers import Draft, Overrides
from nerloom.specs.spec import Spec, validate

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
COMPONENTS = "components"
FITTED = "fitted.json"
GRAPH = "network.onnx"
WORD_GRAPH = "words.onnx"
GRAPHS = (GRAPH, WORD_GRAPH)
MODEL_FILES = (MANIFEST, WEIGHTS, COMPONENTS, *GRAPHS, *(f"{name}.data" for name in GRAPHS))
BUNDLED = Path(__file__).parent.parent / "bundled"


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


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """Like `atomic`, with one message for a full disk, which each library reports its own way."""
    try:
        with atomic(path) as draft:
            yield draft
    except NerloomError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise NerloomError(
            f"{path}: cannot be written ({reason}). If the disk is full, make room and go on "
            "with --resume."
        ) from error


def save_components(folder: Path, assembly: Assembly) -> None:
    remove(folder / COMPONENTS)
    with saving(folder / COMPONENTS) as draft:
        for slot, part in assembly.parts.items():
            (draft / slot).mkdir(parents=True)
            part.save(draft / slot)
            if not any((draft / slot).iterdir()):
                (draft / slot).rmdir()
        (draft / FITTED).write_text(json.dumps(assembly.fitted), "utf-8")


def save_manifest(
    folder: Path, spec: Spec, assembly: Assembly, training: Mapping[str, Any]
) -> None:
    """Written last: with it, the folder is a model."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "labels": assembly.labels,
        "spec": spec.as_dict(),
        "implied": [] if spec.training.pretrained_learning_rate else ["pretrained_learning_rate"],
        "plugins": {
            choice.slot: {
                "kind": choice.entry.component.kind,
                "name": choice.entry.component.name,
                "distribution": choice.entry.distribution,
            }
            for outer in spec.pipeline()
            for choice in outer.with_inner()
        },
        "parser_version": getattr(assembly.parts.get("parser"), "version", None),
        "training": training,
    }
    with saving(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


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
    for key in ["pooling", *(key for key, kind in KEYS.items() if kind.trains)]:
        if draft.values.get(key) != saved.get(key):
            raise NerloomError(f"the {key} of a trained model cannot be changed.")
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
