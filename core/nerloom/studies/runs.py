"""The runs of a study on disk, each in a folder named by a hash of its spec, data and seed."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.documents.labels import labels_in
from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import peek_json, remove, write_json
from nerloom.scoring.scores import data_hash
from nerloom.specs.fingerprint import Fingerprint, changes, digest, fingerprint
from nerloom.specs.spec import POOLINGS, Spec
from nerloom.studies.grid import Cell, Grid
from nerloom.studies.selection import Selection
from nerloom.training.data import TrainingData

FORMAT_VERSION = 2
RUNS = "runs"
TASK = "task.json"
RESULT = "result.json"
LOG = "log.txt"
MODEL = "model"


@dataclass(frozen=True)
class PlannedRun:
    cell: Cell
    seed: int
    selection: Selection
    data: TrainingData
    """By the corpus's name in the study, with labels that are not kept apart by corpus."""
    folder: Path
    fingerprint: Fingerprint
    """What decides the result beyond the folder's name: plugins, and files."""

    @property
    def name(self) -> str:
        fold = f", fold {self.selection.fold + 1}" if self.selection.folds else ""
        return f"{self.cell.name} on {self.cell.data.title}, seed {self.seed}{fold}"

    @property
    def learned(self) -> TrainingData:
        """The part of its data that it trains on."""
        return self.selection.learned(self.data, self.seed)

    def result(self) -> dict[str, Any] | None:
        """None if there is none, or if it is stale."""
        return None if self.changes() else peek_json(self.folder / RESULT) or None

    def changes(self, file: str = RESULT) -> list[str]:
        """What has changed since its result was made, or its task."""
        return changes(peek_json(self.folder / file).get("fingerprint", {}), self.fingerprint)

    def begin(self) -> None:
        """Remove what is stale, and leave the task for a worker."""
        if self.changes() or self.changes(TASK):
            remove(self.folder / MODEL, self.folder / RESULT)
        spec = self.cell.seeded(self.seed)
        typed = {"training": spec.training.model_dump(mode="json", exclude_unset=True)}
        task: dict[str, Any] = {"spec": spec.as_dict() | typed, "fingerprint": self.fingerprint}
        task |= {"format_version": FORMAT_VERSION, **asdict(self.selection)}
        write_json(self.folder / TASK, task)


def upgrade(run: PlannedRun) -> None:
    """Bring the folder of a run that any release began to today's format."""
    # Until format 2, a transformer was trained without dropout in its first epoch.
    parts = (inner for stage in run.cell.spec.stages() for inner in stage.with_inner())
    options = [part.as_dict() for part in parts if part.entry.component.name == "transformer"]
    outdated = any(not chosen["frozen"] for chosen in options)
    if not (path := run.folder / RESULT).exists():
        if outdated and "format_version" not in peek_json(run.folder / TASK):
            remove(run.folder / MODEL)
        return
    if not (result := peek_json(path)):
        raise NerloomError(f"{path}: damaged. Delete it to repeat that run.")
    if result.get("format_version") not in (1, FORMAT_VERSION):
        raise NerloomError(f"{path}: written by a later nerloom. Upgrade nerloom.")
    if result["format_version"] == 1:
        # The first release recorded versions but no files, and neither recorded plugins' sources.
        plugins = {name: result["versions"].get(name) for name in run.fingerprint["plugins"]}
        known = result.get("fingerprint", {"plugins": plugins})
        unrecorded = sorted({"files", "sources"} - known.keys())
        if unknown := [name for key in unrecorded for name in run.fingerprint.get(key, ())]:
            log.warning(f"{run.name}: {', '.join(unknown)} is taken to be as it was then.")
        result.setdefault("concepts", [None] * len(result["predictions"]))
        now = {"format_version": FORMAT_VERSION, "fingerprint": run.fingerprint | known}
        write_json(path, result | now | {"outdated": outdated})


def plan(
    grid: Grid, cells: Iterable[Cell], out: Path, limit: int | None, reader: Reader
) -> Iterator[list[PlannedRun]]:
    """For each seed and cell, a run for each fold.

    Reads all the data, so that a fault in it shows before anything trains.
    """
    read: dict[str, list[TrainingData]] = {}
    fingerprints = [(cell, fingerprint(cell.spec.decisive_choices())) for cell in cells]
    for seed in grid.study.seeds:  # seed by seed, so that a study cut short is still balanced
        for cell, made_from in fingerprints:
            spec, selections = cell.seeded(seed), grid.selections(cell, limit)
            view = json.dumps([cell.data.corpora, spec.labels, spec.training.train_on_dev])
            if view not in read:
                whole = _read(selections[0], spec, grid.study.scored(cell.data), reader)
                read[view] = [selection.held_out(whole) for selection in selections]
                _check(read[view][0], selections[0])
            folds = []
            for selection, data in zip(selections, read[view], strict=True):
                folder = out.resolve() / RUNS / _key(spec, selection, data)
                folds.append(PlannedRun(cell, seed, selection, data, folder, made_from))
                upgrade(folds[-1])
            yield folds


def _read(selection: Selection, spec: Spec, names: list[str], reader: Reader) -> TrainingData:
    shared = spec.training.model_copy(update={"merging": "plain"})
    data = replace(selection, share=1).read(replace(spec, training=shared), reader)
    return replace(data, corpora=dict(zip(names, data.corpora.values(), strict=True)))


def _check(data: TrainingData, selection: Selection) -> None:
    scored = data.held_out(selection.split)
    if missing := data.corpora.keys() - scored:
        raise NerloomError(f"{min(missing)}: this corpus has no {selection.split} split to score.")
    learned = replace(selection, share=1).learned(data, seed=0)
    texts = {"".join(document.text.split()) for document in learned.train}
    for name in scored.keys() - learned.corpora:
        trained_on = " + ".join(learned.corpora)
        if unknown := sorted(labels_in(scored[name]) - set(learned.labels)):
            labels = ", ".join(unknown)
            log.warning(f"{name}: {trained_on} teaches no {labels}, so those are misses.")
        if seen := sum("".join(document.text.split()) in texts for document in scored[name]):
            log.warning(f"{name}: {plural(seen, 'document')} to score on are in {trained_on} too.")


def _key(spec: Spec, selection: Selection, data: TrainingData) -> str:
    """Options at their defaults are left out, so that a new option orphans no finished run."""
    parts = [
        [c.slot, c.entry.component.name, c.options.model_dump(mode="json", exclude_defaults=True)]
        for c in spec.pipeline()
    ]
    if spec.pooling != POOLINGS[0]:
        parts.append(["pooling", spec.pooling])
    training = spec.training.resolved().model_dump(
        exclude_defaults=True, exclude={"checkpoint_minutes"}
    )
    given = spec.training.model_dump(exclude_unset=True, exclude_none=True)
    if "learning_rate" in given and not any(choice.fine_tunes for choice in spec.stages()):
        # This rate then decides nothing, and stays what it was in the keys of format 1.
        rate = given.get("pretrained_learning_rate", given["learning_rate"])
        training["pretrained_learning_rate"] = rate
    learned, split = selection.learned(data, spec.training.seed), selection.split
    hashes: list[Any] = list(learned.hashes().values())
    hashes += [data_hash(data.corpora[n][split]) for n in data.corpora if n not in learned.corpora]
    if spec.of_kind("linker"):
        hashes.append(data.ids_hash())
    return digest([parts, spec.labels, training, hashes, split])[:16]
