"""Saves a loaded model as a new folder, with the settings that it was loaded with."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerloom.errors import NerloomError
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, remove
from nerloom.model import folder
from nerloom.model.builder import Builder
from nerloom.specs.spec import Spec

# A model that is replaced takes its run's files with it, or `train --resume` would trust them.
LAYOUT = Layout(
    lambda path: "parser_version" in peek_json(path / folder.MANIFEST),
    (*folder.MODEL_FILES, "run.json", "checkpoint.pt"),
)


def copy_model(model: Path, copy: Path) -> None:
    """Without the files' modes, as an installed model may be read-only."""
    copy.mkdir(parents=True, exist_ok=True)
    for file in [*map(model.joinpath, folder.MODEL_FILES), *model.glob("LICENSE*")]:
        if file.is_dir():
            shutil.copytree(file, copy / file.name, copy_function=shutil.copyfile)
        elif file.exists():
            shutil.copyfile(file, copy / file.name)


@dataclass(frozen=True)
class Recipe:
    """The folder that has a model's network, and all that was built around that network."""

    path: Path
    spec: Spec
    builder: Builder

    def save(self, out: Path, overwrite: bool, training: Mapping[str, Any], **more: Any) -> None:
        manifest = folder.read_manifest(self.path)
        if json.dumps(manifest["training"]) != json.dumps(training):
            raise NerloomError(f"{self.path}: another model has replaced this one's weights.")
        with OutputFolder(out, LAYOUT).claimed() as output:
            if output.is_used and not overwrite:
                raise NerloomError(f"{out}: this holds a model. Replace it with overwrite=True.")
            with output.replacing() as draft:
                copy_model(self.path, draft)
                self._save_parts(draft / folder.COMPONENTS, manifest)
                more |= {key: manifest[key] for key in ("export", "bundled") if key in manifest}
                folder.save_manifest(draft, self.spec, self.builder, training, **more)

    def _save_parts(self, components: Path, manifest: Mapping[str, Any]) -> None:
        """Those that do not train, as overrides may have changed them."""
        stages = {inner.slot for stage in self.spec.stages() for inner in stage.with_inner()}
        remove(*(components / slot for slot in manifest["plugins"] if slot not in stages))
        parts = {slot: part for slot, part in self.builder.parts.items() if slot not in stages}
        fitted = dict(self.builder.fitted)
        for choice in self.spec.pipeline():
            if choice.overridden and choice.slot in parts:
                fitted[choice.slot] = choice.load().refit(choice.options, fitted[choice.slot], ())
        folder.save_parts(components, parts, fitted)
