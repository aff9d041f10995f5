"""Sorts every output onto a leaderboard. Systems share one only if their protocol is the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from nerloom.data.reading import Reader
from nerloom.documents.document import Document
from nerloom.documents.entity import UNTYPED
from nerloom.documents.labels import labels_in, relabel
from nerloom.errors import log
from nerloom.scoring.concepts import spellings
from nerloom.scoring.label_rule import LabelRule
from nerloom.scoring.pairing import pair
from nerloom.scoring.scores import data_hash
from nerloom.specs.spec import default_segmenter
from nerloom.studies.grid import Cell, Grid
from nerloom.studies.measures import Gold, Output, names_in, output_of, stored_output
from nerloom.studies.runs import RUNS, PlannedRun, predictions_file

COSTS = ("parameters", "training_seconds", "words_per_second", "peak_memory")
_RECORDED = ("dev_f1", "hardware", "versions")

Record = dict[str, Any]


@dataclass
class System:
    """A row of a leaderboard, with an output and its scores for each seed."""

    name: str
    levels: Mapping[str, str] | None
    """Its place in the grid; None for another tool."""
    outputs: list[Output] = field(default_factory=list)
    scores: list[Record] = field(default_factory=list)
    runs: list[Record] = field(default_factory=list)
    """The costs of each run, and the scores of its ids."""

    @property
    def outdated(self) -> bool:
        """Whether a release with a known fault in training made any of its runs."""
        return any(run.get("outdated") for run in self.runs)


class Fold(NamedTuple):
    """Documents that one model tags, and the corpus's own training data for them."""

    gold: Gold
    training: Sequence[Document]


@dataclass
class Leaderboard:
    """The systems that were scored on the same documents."""

    corpus: str
    protocol: dict[str, Any]
    folds: Sequence[Fold]
    """Just one, unless the study cross-validates."""
    systems: dict[str, System] = field(default_factory=dict)

    @cached_property
    def gold(self) -> Gold:
        """All the folds together."""
        first, *others = (fold.gold for fold in self.folds)
        documents = [document for fold in self.folds for document in fold.gold.documents]
        return replace(first, documents=documents) if others else first

    def measure(self, outputs: Sequence[Output], seen: Sequence[set[str]]) -> Record:
        """The scores over all folds, from each fold's output and the names that it trained on."""
        each = [names for names, output in zip(seen, outputs, strict=True) for _ in output]
        return self.gold.measure(list(chain(*outputs)), each)

    def add(self, system: System, outputs: Sequence[Output], seen: Sequence[set[str]]) -> None:
        """One more seed of a system."""
        row = self.systems.setdefault(system.name, replace(system, runs=[]))
        row.outputs.append(list(chain(*outputs)))
        row.scores.append(self.measure(outputs, seen))
        row.runs += system.runs

    def ranked(self) -> list[System]:
        """The best first."""
        return sorted(self.systems.values(), key=lambda s: -fmean(r["f1"] for r in s.scores))


class Leaderboards:
    """All the leaderboards of a study, and a record of each run on each corpus."""

    def __init__(
        self, grid: Grid, planned: Sequence[Sequence[PlannedRun]], reader: Reader, limit: int | None
    ) -> None:
        """Reads other tools' predictions at once, so that a fault shows before anything trains."""
        self.grid, self.limit = grid, limit
        self.segmenter = default_segmenter(reader.registry).build()
        self.boards: dict[tuple[str, str, bool], Leaderboard] = {}
        self.records: list[Record] = []
        self.searches: list[Record] = []
        self.left_out = list(grid.left_out)
        self.specs: dict[str, dict[str, Any]] = {}
        for row in grid.study.predictions:
            run = next((run for run, *_ in planned if row.corpus in run.data.corpora), None)
            if run is None or limit:
                log.warning(f"the predictions {row.name!r} are for data that is not run whole.")
                continue
            board = self._board([run], row.corpus, row.trained_on_dev)
            for file in row.files:
                output, ids = _counted(reader.read(grid.path.parent / file), board, run)
                system = System(row.name, None, runs=[{"concepts": ids}])
                board.add(system, [output], [names_in(board.folds[0].training)])

    @property
    def scored(self) -> list[Leaderboard]:
        """Those that have a system."""
        return [board for board in self.boards.values() if board.systems]

    def add(self, folds: Sequence[PlannedRun], failures: Mapping[Path, str]) -> None:
        """One seed of a cell. It is ranked only if all its folds have a result."""
        cell, results = folds[0].cell, [run.result() for run in folds]
        if not (cell.selected or all(results)):
            reason = f"seed {folds[0].seed} has no run with the present settings."
            return self.leave_out(cell, reason)
        self.specs.setdefault(cell.data.title, {})[cell.name] = cell.spec.decisive_settings()
        seen = [names_in(run.learned.train) for run in folds]
        for number, corpus in enumerate(folds[0].data.corpora):
            board = self._board(folds, corpus, folds[0].data.train_on_dev)
            system, outputs = self._system(cell, corpus), []
            for run, result, fold, names in zip(folds, results, board.folds, seen, strict=True):
                record = _heading(run, corpus)
                if result is None:
                    self.records.append(record | {"f1": None, "error": failures.get(run.folder)})
                    continue
                outputs.append(stored_output(result["predictions"][number]))
                record |= fold.gold.measure(outputs[-1], repeat(names))
                record |= {key: result[key] for key in (*COSTS, *_RECORDED)}
                record["predictions"] = f"{RUNS}/{run.folder.name}/{predictions_file(number)}"
                record["concepts"] = result["concepts"][number]
                record["outdated"] = result.get("outdated", False)
                self.records.append(record | {"protocol": board.protocol})
                system.runs.append(record)
            if all(results):
                board.add(system, outputs, seen)

    def leave_out(self, cell: Cell, reason: str) -> None:
        self.left_out.append({"spec": cell.name, "data": cell.data.title, "reason": reason})

    def _system(self, cell: Cell, corpus: str) -> System:
        """Named for its data too, where a corpus is scored after training on several sets."""
        study, title = self.grid.study, cell.data.title
        uses = sum(corpus in study.scored(data) for data in study.data)
        if uses > 1 or (study.test_on and len(study.data) > 1):
            return System(f"{cell.name}, data={title}", {**cell.levels, "data": title})
        return System(cell.name, dict(cell.levels))

    def _board(self, runs: Sequence[PlannedRun], corpus: str, on_dev: bool) -> Leaderboard:
        study, folds = self.grid.study, []
        for splits in (run.data.corpora[corpus] for run in runs):
            training = splits["train"] + splits["dev"] if on_dev else splits["train"]
            folds.append(Fold(Gold(splits[study.split], self.segmenter), training))
        documents = [document for fold in folds for document in fold.gold.documents]
        key = (corpus, data_hash(documents), on_dev)
        protocol = {
            "split": study.split,
            "data_sha256": key[1],
            "matching": "conlleval",
            "trained_on_dev": on_dev,
            "labels": sorted(labels_in(documents)),
        }
        if study.folds:
            protocol |= {"split": "train", "folds": study.folds}
        return self.boards.setdefault(key, Leaderboard(corpus, protocol, folds))


def _heading(run: PlannedRun, corpus: str) -> Record:
    record = {"spec": run.cell.name, "data": run.cell.data.title, "corpus": corpus}
    fold = {"fold": run.selection.fold + 1} if run.selection.folds else {}
    return record | {"seed": run.seed, **fold, **run.cell.notes, "key": run.folder.name}


def _counted(
    predicted: Iterable[Document], board: Leaderboard, run: PlannedRun
) -> tuple[Output, Any]:
    """Another tool's mentions, as `score` would count them, and the scores of its ids."""
    given, annotated = board.gold.documents, run.data.labels_of(board.corpus)
    found = LabelRule(known=annotated, saved=run.cell.spec.labels).renamed(predicted)
    gold = LabelRule(known=labels_in(found)).gold(given, annotated)
    counted = gold.counted(pair(given, found))
    ids = gold.evaluate(counted, linked=counted if spellings(counted) else None).scores.as_dict()
    if labels_in(gold.documents) != labels_in(given):
        counted = [relabel(document, {"*": UNTYPED}) for document in counted]
    return output_of(counted), ids.get("concepts")
