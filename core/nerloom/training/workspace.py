"""The output folder of a run: what may be written there, and what is resumed from it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerloom.errors import NerloomError
from nerloom.model import folder
from nerloom.storage import PARTIAL, atomic, remove

RUN = "run.json"
CHECKPOINT = "checkpoint.pt"


@dataclass(frozen=True)
class Workspace:
    """`run.json` is written first and says which run the folder belongs to."""

    path: Path
    resume: bool
    overwrite: bool

    @property
    def checkpoint(self) -> Path:
        return self.path / CHECKPOINT

    def check(self) -> None:
        if self.resume and self.overwrite:
            raise NerloomError("give either --resume or --overwrite, not both.")
        if self.path.is_file():
            raise NerloomError(f"{self.path}: this is a file. Give --out a folder.")
        if all(entry.name.endswith(PARTIAL) for entry in self.path.glob("*")):
            return
        if "nerloom_run" not in self._stored():
            raise NerloomError(f"{self.path}: this folder holds other files. Choose another --out.")
        if not (self.resume or self.overwrite):
            raise NerloomError(
                f"{self.path}: this folder holds a model, or a run that has begun. "
                "Go on with --resume, replace it with --overwrite, or choose another --out."
            )

    def check_same_run(self, identity: dict[str, Any]) -> None:
        if self.resume and (before := self._stored().get("nerloom_run")):
            changed = _differences(before, json.loads(json.dumps(identity)))
            if changed:
                raise NerloomError(
                    f"{self.path}: cannot resume, as this run differs in {', '.join(changed)}. "
                    "Give the same spec and data, or start again with --overwrite."
                )

    def finished(self) -> bool:
        has_model = self.resume and (self.path / folder.MANIFEST).exists()
        return has_model and folder.read_manifest(self.path)["training"]["finished"]

    def begin(self, identity: dict[str, Any]) -> None:
        """Claim the folder. Files that nerloom did not write are left alone."""
        for leftover in self.path.glob(f".*{PARTIAL}"):
            remove(leftover)
        if not (self.resume and self.checkpoint.exists()):
            for name in (folder.MANIFEST, CHECKPOINT, folder.WEIGHTS, folder.COMPONENTS):
                remove(self.path / name)
        with atomic(self.path / RUN) as draft:
            draft.write_text(json.dumps({"nerloom_run": identity}), "utf-8")

    def _stored(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.path / RUN).read_text("utf-8")))
        except (OSError, ValueError, TypeError):
            return {}


def _differences(before: Any, now: Any, path: str = "") -> list[str]:
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return [] if before == now else [path.removeprefix(".")]
    return [
        difference
        for key in before | now
        for difference in _differences(before.get(key), now.get(key), f"{path}.{key}")
    ]
