"""Where a run works: in its output folder, or in a draft there while an older model stays."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from nerloom.errors import NerloomError
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, remove, write_json
from nerloom.jobs.launchers import is_first_process
from nerloom.model import folder
from nerloom.registry import Registry
from nerloom.specs.fingerprint import Fingerprint, changes
from nerloom.specs.spec import load_spec

RUN = "run.json"
CHECKPOINT = "checkpoint.pt"
NOT_SPEC = ("data", "ids", "init", "processes", "plugins", "files", "sources")
PRETRAINED = "pretrained_learning_rate"


def _stored(path: Path) -> Fingerprint:
    return peek_json(path / RUN).get("nerloom_run", {})


LAYOUT = Layout(lambda path: bool(_stored(path)), (*folder.MODEL_FILES, RUN, CHECKPOINT))


@dataclass(frozen=True)
class Workspace:
    """`run.json` is written first and says which run the files beside it belong to."""

    out: OutputFolder
    path: Path
    resume: bool

    @classmethod
    @contextmanager
    def claimed(cls, path: Path, *, resume: bool, overwrite: bool) -> Iterator["Workspace"]:
        if resume and overwrite:
            raise NerloomError("give either --resume or --overwrite, not both.")
        out = OutputFolder(path, LAYOUT)
        with out.claimed() if is_first_process() else nullcontext():
            if out.is_used and not (resume or overwrite):
                raise NerloomError(
                    f"{path}: this folder holds a model, or a run that has begun. "
                    "Continue with --resume, replace it with --overwrite, or choose another --out."
                )
            drafting = _stored(out.draft) if resume else (path / folder.MANIFEST).exists()
            yield cls(out, out.draft if drafting else path, resume)

    @property
    def checkpoint(self) -> Path:
        return self.path / CHECKPOINT

    def check_same_run(self, now: Fingerprint, registry: Registry) -> None:
        if not (self.resume and (before := _stored(self.path))):
            return
        if changed := changes(upgrade(before, now, registry), now):
            raise NerloomError(
                f"{self.out.path}: cannot resume, as this run differs in {', '.join(changed)}. "
                "Give the same spec and data, or start again with --overwrite."
            )

    def finished(self) -> bool:
        has_model = self.resume and (self.path / folder.MANIFEST).exists()
        return has_model and folder.read_manifest(self.path)["training"]["finished"]

    def begin(self, now: Fingerprint) -> None:
        if not self.resume:
            remove(self.out.draft)
        if not (self.resume and self.checkpoint.exists()):
            for name in LAYOUT.files:
                remove(self.path / name)
        write_json(self.path / RUN, {"nerloom_run": now})

    def finish(self) -> None:
        remove(self.checkpoint)
        if self.path == self.out.draft:
            self.out.swap_in()


def upgrade(run: Fingerprint, now: Fingerprint, registry: Registry) -> Fingerprint:
    """A stored run's settings, with the keys and defaults that specs have gained since."""
    spec = load_spec({key: v for key, v in run.items() if key not in NOT_SPEC}, registry)
    run = run | spec.decisive_settings()
    if not any(choice.fine_tunes for choice in spec.stages()):  # then this rate decides nothing
        run["training"][PRETRAINED] = now["training"][PRETRAINED]
    return run
