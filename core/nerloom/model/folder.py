"""A model on disk. Loading unpickles nothing and runs no code from the folder."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerloom.contracts.kinds import KEYS
from nerloom.contracts.parts import Part
from nerloom.data.reading import PathName
from nerloom.errors import NerloomError, log
from nerloom.files.storage import atomic, remove
from nerloom.model.builder import Builder
from nerloom.model.upgrade import FORMAT_VERSION, upgrade
from nerloom.registry import Registry
from nerloom.scoring.calibration import Calibration
from nerloom.specs.fingerprint import digest
from nerloom.specs.layers import Overrides, RawSpec, builtin_specs
from nerloom.specs.spec import Spec, load_spec, validate

MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
COMPONENTS = "components"
FITTED = "fitted.json"
MEMBERS = "members"
GRAPH = "network.onnx"
WORD_GRAPH = "words.onnx"
HEAD_GRAPH = "head.onnx"
GRAPHS = (GRAPH, WORD_GRAPH, HEAD_GRAPH)
MODEL_FILES = (MANIFEST, WEIGHTS, COMPONENTS, *GRAPHS, *(f"{name}.data" for name in GRAPHS))
BUNDLED = Path(__file__).parent.parent / "bundled"


def find(model: PathName) -> Path:
    """The folder with this path if it holds a model, or else the bundled model of this name."""
    bundled = {path.name: path for path in BUNDLED.glob("*")}
    return Path(model) if Path(model, MANIFEST).exists() else bundled.get(str(model), Path(model))


@dataclass(frozen=True)
class SavedModel:
    """A model's folder, with its manifest in today's format."""

    path: Path
    manifest: Mapping[str, Any]

    @classmethod
    def open(cls, model: PathName) -> "SavedModel":
        path = find(model)
        return cls(path, read_manifest(path))

    @classmethod
    def trained(cls, model: PathName) -> "SavedModel":
        """One that has its weights, as is needed to fine-tune or export it."""
        saved = cls.open(model)
        if saved.is_export:
            raise NerloomError(f"{saved.path}: this is an export already. Give the trained model.")
        if saved.members:
            member = saved.members[0].path
            raise NerloomError(
                f"{saved.path}: this is an ensemble. Give a member, such as {member}."
            )
        return saved

    @property
    def members(self) -> list["SavedModel"]:
        """Those of an ensemble; none for any other model."""
        numbers = range(len(self.manifest["training"].get("members", ())))
        return [self.open(self.path / COMPONENTS / MEMBERS / str(number)) for number in numbers]

    @property
    def is_export(self) -> bool:
        return "export" in self.manifest

    @property
    def calibration(self) -> dict[str, Calibration]:
        lines = self.manifest["training"].get("calibration", {})
        return {label: Calibration(**line) for label, line in lines.items()}

    def checksum(self) -> str:
        """Of the weights, trained or exported."""
        if members := self.members:
            return digest([member.checksum() for member in members])
        with (self.path / (GRAPH if self.is_export else WEIGHTS)).open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()

    def filter(self, **given: Any) -> dict[str, Any]:
        """The saved filter's settings, and those that are given and not None."""
        given = {name: value for name, value in given.items() if value is not None}
        return self.manifest.get("filter", {}) | given

    def spec(
        self, registry: Registry, overrides: Overrides = (), vocabulary: PathName | None = None
    ) -> Spec:
        """The saved spec. `overrides` may change any component that does not train."""
        stored = {**self.manifest["spec"], "loggers": []}
        stored["training"] = stored.get("training", {}) | {"callbacks": []}  # tagging needs neither
        raw = RawSpec.of(stored, overrides)
        for key in ("refiners", "qualifiers"):
            old = {component["name"] for component in stored.get(key) or ()}
            now = held if isinstance(held := raw.values.get(key), list) else []
            new = {str(raw.name_at(f"{key}.{n}")) for n in range(len(now))}
            if (lost := ", ".join(sorted(old - new))) and new - old:
                log.warning(f"`{key}=` takes away the model's {lost}. To add, write `{key}+=`.")
        if vocabulary is not None:
            raw.override({"refiners+": {"name": "vocabulary", "file": str(vocabulary)}})
        for key in ["pooling", *(key for key, kind in KEYS.items() if kind.trains)]:
            if raw.values.get(key) != stored.get(key):
                raise NerloomError(f"the {key} of a trained model cannot be changed.")
        for slot, plugin in self.manifest["plugins"].items():
            installed = [entry.component.name for entry in registry.entries(plugin["kind"])]
            if raw.name_at(slot) == plugin["name"] and plugin["name"] not in installed:
                fix = (
                    f"Install it with: pip install {plugin['distribution']}"
                    if plugin["distribution"]
                    else "It came from a script: add it to a Registry, and pass that as `registry`."
                )
                needs = f"{self.path} needs the {plugin['kind']} {plugin['name']!r}"
                raise NerloomError(f"{needs}. {fix}")
        raw.name = str(self.path / MANIFEST)
        return validate(raw, registry)

    def builder(self, spec: Spec) -> Builder:
        """Takes from this folder every slot in which the spec still has the same component."""
        fitted, plugins = _read_json(self.path / COMPONENTS / FITTED), self.manifest["plugins"]
        saved = {
            choice.slot: fitted.get(choice.slot)
            for choice in spec.pipeline()
            if plugins.get(choice.slot, {}).get("name") == choice.entry.component.name
        }
        return Builder(self.manifest["labels"], saved, self.path / COMPONENTS)


def checked_spec(name: str, registry: Registry, overrides: Overrides = ()) -> Spec:
    """That of a file, a built-in name or a saved model, with the paths that it will read."""
    if name in builtin_specs() or not (find(name) / MANIFEST).exists():
        spec, saved = load_spec(name, registry, overrides), {}
    else:
        model = SavedModel.open(name)
        spec = model.spec(registry, overrides)
        saved = dict(model.builder(spec).saved)
    for choice in spec.decisive_choices():
        # A parser's model is named, not saved.
        if choice.slot not in saved or choice.overridden or choice.kind == "parser":
            choice.check_paths()
    return spec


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
    return upgrade(manifest, folder)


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
            f"{path}: cannot be written ({reason}). If the disk is full, make room and continue "
            "with --resume."
        ) from error


def save_components(folder: Path, builder: Builder) -> None:
    remove(folder / COMPONENTS)
    with saving(folder / COMPONENTS) as draft:
        save_parts(draft, builder.parts, builder.fitted)


def save_parts(components: Path, parts: Mapping[str, Part], fitted: Mapping[str, Any]) -> None:
    for slot, part in parts.items():
        (components / slot).mkdir(parents=True)
        part.save(components / slot)
        if not any((components / slot).iterdir()):
            (components / slot).rmdir()
    (components / FITTED).write_text(json.dumps(fitted), "utf-8")


def save_manifest(
    folder: Path, spec: Spec, builder: Builder, training: Mapping[str, Any], **more: Any
) -> None:
    """Written last: with it, the folder is a model."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "labels": builder.labels,
        "spec": spec.as_dict(),
        "plugins": {
            choice.slot: {
                "kind": choice.entry.component.kind,
                "name": choice.entry.component.name,
                "distribution": choice.entry.distribution,
            }
            for outer in spec.pipeline()
            for choice in outer.with_inner()
        },
        "parser_version": builder.parser and builder.parser.version,
        "training": training,
        **more,
    }
    with saving(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError) as error:
        raise NerloomError(f"{path}: damaged or missing ({error}). Copy the model again.") from None
