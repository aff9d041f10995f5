"""The runs of a study on disk, each in a folder named by a hash of its spec, data and seed."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError
from nerloom.specs.spec import Spec
from nerloom.storage import atomic
from nerloom.studies.grid import Cell, Grid
from nerloom.training.data import TrainingData

FORMAT_VERSION = 1
RUNS = "runs"
TASK = "task.json"
RESULT = "result.json"
LOG = "log.txt"
MODEL = "model"


@dataclass(frozen=True)
class Run:
    cell: Cell
    seed: int
    data: TrainingData
    """By the corpus's name in the study, with labels that are not kept apart by corpus."""
    folder: Path
    task: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.cell.name} on {self.cell.data.title}, seed {self.seed}"

    def result(self) -> dict[str, Any] | None:
        path = self.folder / RESULT
        if not path.exists():
            return None
        try:
            result = dict(json.loads(path.read_text("utf-8")))
        except (TypeError, ValueError):
            raise NerloomError(f"{path}: damaged. Delete it to repeat that run.") from None
        if result.get("format_version") != FORMAT_VERSION:
            raise NerloomError(f"{path}: written by a later nerloom. Upgrade nerloom.")
        return result


def plan(grid: Grid, out: Path, limit: int | None, reader: Reader) -> Iterator[Run]:
    """Reads all the data, so that a fault in it shows before anything trains."""
    read: dict[str, tuple[TrainingData, list[dict[str, str]]]] = {}
    split = grid.study.split
    for seed in grid.study.seeds:  # seed by seed, so that a study cut short is still balanced
        for cell in grid.cells:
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
            task = {"spec": spec.as_dict(), "corpora": corpora, "limit": limit, "split": split}
            yield Run(cell, seed, data, folder, task)


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=indent) + "\n", "utf-8")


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
    identity = json.dumps([parts, spec.labels, training, hashes, split], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:16]
