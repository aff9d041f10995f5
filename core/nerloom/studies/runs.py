"""The runs of a study on disk, each in a folder named by a hash of its spec, data and seed."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.data.writing import write
from nerloom.documents.labels import labels_in
from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import peek_json, remove, write_json
from nerloom.registry import Registry
from nerloom.scoring.scores import data_hash
from nerloom.specs.fingerprint import Fingerprint, changes, digest, fingerprint
from nerloom.specs.spec import POOLINGS
from nerloom.studies.grid import Cell, Grid
from nerloom.studies.measures import entity_of, stored_output
from nerloom.studies.selection import Selection
from nerloom.training.data import TrainingData

FORMAT_VERSION = 3
RUNS = "runs"
SEARCHES = "searches"
TASK = "task.json"
RESULT = "result.json"
LOG = "log.txt"
MODEL = "model"


def predictions_file(number: int) -> str:
    """In a run's folder, for each corpus that the run is scored on, counted from 0."""
    return f"predictions-{number + 1}.jsonl" if number else "predictions.jsonl"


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
        if base := self.cell.template.base:
            overridden = {choice.slot: sorted(choice.overridden) for choice in spec.choices}
            task |= {"init": str(base.saved.path.resolve()), "overridden": overridden}
        write_json(self.folder / TASK, task)


def upgrade(run: PlannedRun, registry: Registry) -> None:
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
    if result.get("format_version") not in (1, 2, FORMAT_VERSION):
        raise NerloomError(f"{path}: written by a later nerloom. Upgrade nerloom.")
    if result["format_version"] == 1:
        # The first release recorded versions but no files, and neither recorded plugins' sources.
        plugins = {name: result["versions"].get(name) for name in run.fingerprint["plugins"]}
        known = result.get("fingerprint", {"plugins": plugins})
        unrecorded = sorted({"files", "sources"} - known.keys())
        if unknown := [name for key in unrecorded for name in run.fingerprint.get(key, ())]:
            log.warning(f"{run.name}: {', '.join(unknown)} is taken to be as it was then.")
        result.setdefault("concepts", [None] * len(result["predictions"]))
        result |= {"fingerprint": run.fingerprint | known, "outdated": outdated}
    if result["format_version"] < FORMAT_VERSION:
        # Until format 3, only the result held the predictions, and with no scores or ids.
        for number, splits in enumerate(run.data.corpora.values()):
            found = zip(
                splits[run.selection.split],
                stored_output(result["predictions"][number]),
                strict=True,
            )
            documents = [replace(d, entities=list(map(entity_of, sorted(m)))) for d, m in found]
            file = run.folder / predictions_file(number)
            write(documents, file, overwrite=True, registry=registry)
        write_json(path, result | {"format_version": FORMAT_VERSION})


@dataclass(frozen=True)
class Planner:
    """Reads all the data as it plans, so that a fault in it shows before anything trains."""

    grid: Grid
    out: Path
    limit: int | None
    reader: Reader
    _data: dict[str, list[TrainingData]] = field(default_factory=dict, init=False)

    def plan(self, cells: Iterable[Cell]) -> list[list[PlannedRun]]:
        """A run for each fold of each cell. Seed by seed, so that a study cut short is balanced."""
        made = [(cell, fingerprint(cell.spec.decisive_choices())) for cell in cells]
        return [self._folds(c, seed, of) for seed in self.grid.study.seeds for c, of in made]

    def _folds(self, cell: Cell, seed: int, made_from: Fingerprint) -> list[PlannedRun]:
        selections, folds = self.grid.selections(cell, self.limit), []
        for selection, data in zip(selections, self._read(cell, selections), strict=True):
            folder = self.out.resolve() / RUNS / _key(cell, seed, selection, data)
            folds.append(PlannedRun(cell, seed, selection, data, folder, made_from))
            upgrade(folds[-1], self.reader.registry)
        return folds

    def _read(self, cell: Cell, selections: list[Selection]) -> list[TrainingData]:
        spec, base, whole = cell.spec, cell.template.base, replace(selections[0], share=1)
        init = base and str(base.saved.path)
        view = json.dumps([cell.data.corpora, spec.labels, spec.training.train_on_dev, init])
        if view not in self._data:
            shared = spec.training.model_copy(update={"merging": "plain"})
            data = whole.read(replace(spec, training=shared), self.reader, base)
            named = zip(self.grid.study.scored(cell.data), data.corpora.values(), strict=True)
            data = replace(data, corpora=dict(named))
            self._data[view] = [s.held_out(data) for s in selections]
            _check(self._data[view][0], whole, base.saved.manifest["labels"] if base else ())
        return self._data[view]


def _check(data: TrainingData, selection: Selection, inherited: Iterable[str]) -> None:
    scored = data.held_out(selection.split)
    if missing := data.corpora.keys() - scored:
        raise NerloomError(f"{min(missing)}: this corpus has no {selection.split} split to score.")
    learned = selection.learned(data, seed=0)
    texts = {"".join(document.text.split()) for document in learned.train}
    for name in scored.keys() - learned.corpora:
        trained_on = " + ".join(learned.corpora)
        if unknown := sorted(labels_in(scored[name]) - {*learned.labels, *inherited}):
            labels = ", ".join(unknown)
            log.warning(f"{name}: {trained_on} teaches no {labels}, so those are misses.")
        if seen := sum("".join(document.text.split()) in texts for document in scored[name]):
            log.warning(f"{name}: {plural(seen, 'document')} to score on are in {trained_on} too.")


def _key(cell: Cell, seed: int, selection: Selection, data: TrainingData) -> str:
    """Options at their defaults are left out, so that a new option orphans no finished run."""
    spec = cell.seeded(seed)
    parts = [
        [c.slot, c.entry.component.name, c.options.model_dump(mode="json", exclude_defaults=True)]
        for c in spec.pipeline()
    ]
    if spec.pooling != POOLINGS[0]:
        parts.append(["pooling", spec.pooling])
    if base := cell.template.base:
        read_anew = [c.slot for c in spec.pipeline() if c.overridden and c.options.named_files()]
        parts.append(["init", base.content_hash, read_anew])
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
