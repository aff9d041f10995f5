"""The runs of a study on disk, each in a folder named by a hash of its spec, data and seed."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError, log
from nerloom.specs.fingerprint import Fingerprint, changes, digest, fingerprint
from nerloom.specs.spec import Spec
from nerloom.storage import peek_json, remove, write_json
from nerloom.studies.grid import Cell, Grid
from nerloom.training.data import TrainingData

FORMAT_VERSION = 1
RUNS = "runs"
TASK = "task.json"
RESULT = "result.json"
LOG = "log.txt"
MODEL = "model"


@dataclass(frozen=True)
class PlannedRun:
    cell: Cell
    seed: int
    data: TrainingData
    """By the corpus's name in the study, with labels that are not kept apart by corpus."""
    folder: Path
    task: dict[str, Any]
    fingerprint: Fingerprint
    """What decides the result beyond the folder's name: plugin versions, and files."""

    @property
    def name(self) -> str:
        return f"{self.cell.name} on {self.cell.data.title}, seed {self.seed}"

    def result(self) -> dict[str, Any] | None:
        """None if there is none, or if it is stale."""
        stored = self._stored()
        return stored if stored and not self.changes() else None

    def changes(self) -> list[str]:
        """What has changed since its result was made."""
        stored = self._stored()
        return changes(stored["fingerprint"], self.fingerprint) if stored else []

    def begin(self) -> None:
        """Remove what is stale, and leave the task for a worker."""
        begun = peek_json(self.folder / TASK).get("fingerprint", {})
        if self.changes() or changes(begun, self.fingerprint):
            remove(self.folder / MODEL)
            remove(self.folder / RESULT)
        write_json(self.folder / TASK, self.task | {"fingerprint": self.fingerprint})

    def _stored(self) -> dict[str, Any] | None:
        path = self.folder / RESULT
        if not path.exists():
            return None
        if not (result := peek_json(path)):
            raise NerloomError(f"{path}: damaged. Delete it to repeat that run.")
        if result.get("format_version") != FORMAT_VERSION:
            raise NerloomError(f"{path}: written by a later nerloom. Upgrade nerloom.")
        if "fingerprint" not in result:  # the first release recorded versions, but no files
            plugins = {name: result["versions"].get(name) for name in self.fingerprint["plugins"]}
            result["fingerprint"] = self.fingerprint | {"plugins": plugins}
            if files := self.fingerprint["files"]:
                log.warning(f"{self.name}: {', '.join(files)} is taken to be as it was then.")
                write_json(path, result)
        return result


def plan(
    grid: Grid, cells: Iterable[Cell], out: Path, limit: int | None, reader: Reader
) -> Iterator[PlannedRun]:
    """Reads all the data, so that a fault in it shows before anything trains."""
    read: dict[str, tuple[TrainingData, list[dict[str, str]]]] = {}
    split = grid.study.split
    fingerprints = [(cell, fingerprint(cell.spec.pipeline())) for cell in cells]
    for seed in grid.study.seeds:  # seed by seed, so that a study cut short is still balanced
        for cell, made_from in fingerprints:
            spec, corpora = cell.seeded(seed), [grid.locate(name) for name in cell.data.corpora]
            view = json.dumps([corpora, spec.labels, spec.training.train_on_dev])
            if view not in read:
                data = _read(cell, corpora, limit, reader)
                if missing := data.corpora.keys() - data.held_out(split):
                    raise NerloomError(
                        f"{min(missing)}: this corpus has no {split} split to score."
                    )
                read[view] = data, list(data.hashes().values())
            data, hashes = read[view]
            folder = out.resolve() / RUNS / _key(spec, hashes, split)
            typed = {"training": spec.training.model_dump(mode="json", exclude_unset=True)}
            task = {"spec": spec.as_dict() | typed, "corpora": corpora, "limit": limit}
            yield PlannedRun(cell, seed, data, folder, task | {"split": split}, made_from)


def _read(cell: Cell, corpora: list[str], limit: int | None, reader: Reader) -> TrainingData:
    shared = cell.spec.training.model_copy(update={"merging": "plain"})
    data = TrainingData.read(corpora, {}, replace(cell.spec, training=shared), reader).first(limit)
    return replace(data, corpora=dict(zip(cell.data.corpora, data.corpora.values(), strict=True)))


def _key(spec: Spec, hashes: list[dict[str, str]], split: str) -> str:
    """Options at their defaults are left out, so that a new option orphans no finished run."""
    parts = [
        [c.slot, c.entry.component.name, c.options.model_dump(mode="json", exclude_defaults=True)]
        for c in spec.pipeline()
    ]
    training = spec.training.resolved().model_dump(
        exclude_defaults=True, exclude={"checkpoint_minutes"}
    )
    return digest([parts, spec.labels, training, hashes, split])[:16]
