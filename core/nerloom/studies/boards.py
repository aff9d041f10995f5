"""Sorts every output onto a board. Systems share one only if their protocol is the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from nerloom.data.reading import Reader
from nerloom.documents.document import Document
from nerloom.documents.entity import UNTYPED
from nerloom.documents.labels import labels_in, relabel
from nerloom.errors import log
from nerloom.evaluation.label_rule import LabelRule
from nerloom.evaluation.pairing import pair
from nerloom.scoring.concepts import spellings
from nerloom.scoring.scores import data_hash
from nerloom.specs.spec import default_segmenter
from nerloom.studies.grid import Grid
from nerloom.studies.measures import Gold, Output, names_in, output_of
from nerloom.studies.runs import PlannedRun

COSTS = ("parameters", "training_seconds", "words_per_second", "peak_memory")


@dataclass
class System:
    name: str
    levels: Mapping[str, str] | None
    """Its place in the grid; None for another tool."""
    outputs: list[Output] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Board:
    corpus: str
    protocol: dict[str, Any]
    gold: Gold
    training: Sequence[Document]
    """The corpus's own, from which the dictionary is made."""
    systems: dict[str, System] = field(default_factory=dict)

    def add(
        self, name: str, levels: Mapping[str, str] | None, output: Output, record: dict[str, Any]
    ) -> None:
        system = self.systems.setdefault(name, System(name, levels))
        system.outputs.append(output)
        system.records.append(record)

    def ranked(self) -> list[System]:
        return sorted(self.systems.values(), key=lambda s: -fmean(r["f1"] for r in s.records))


class Boards:
    def __init__(
        self, grid: Grid, planned: Sequence[PlannedRun], reader: Reader, limit: int | None
    ) -> None:
        """Reads other tools' predictions at once, so that a fault shows before anything trains."""
        self.grid, self.limit = grid, limit
        self.segmenter = default_segmenter(reader.registry).build()
        self.boards: dict[tuple[str, str, bool], Board] = {}
        self.records: list[dict[str, Any]] = []
        self.left_out = list(grid.left_out)
        self.specs: dict[str, dict[str, Any]] = {}
        for row in grid.study.predictions:
            run = next((run for run in planned if row.corpus in run.data.corpora), None)
            if run is None or limit:
                log.warning(f"the predictions {row.name!r} are for data that is not run whole.")
                continue
            board = self._board(run, row.corpus, row.trained_on_dev)
            for file in row.files:
                output, ids = _counted(reader.read(grid.path.parent / file), board, run)
                measures = board.gold.measure(output, names_in(board.training)) | {"concepts": ids}
                board.add(row.name, None, output, measures)

    @property
    def scored(self) -> list[Board]:
        return [board for board in self.boards.values() if board.systems]

    def add(self, run: PlannedRun, failure: str | None) -> None:
        cell, result = run.cell, run.result()
        self.specs.setdefault(cell.data.title, {})[cell.name] = cell.spec.decisive_settings()
        # One corpus may be scored after training on several sets of data.
        uses = [corpus for data in self.grid.study.data for corpus in data.corpora]
        for number, corpus in enumerate(cell.data.corpora):
            record = {
                "spec": cell.name,
                "data": cell.data.title,
                "corpus": corpus,
                "seed": run.seed,
            }
            record["key"] = run.folder.name
            if result is None:
                self.records.append(record | {"f1": None, "error": failure})
                continue
            board = self._board(run, corpus, run.data.train_on_dev)
            output = [
                {(tuple(map(tuple, ranges)), label) for ranges, label in found}
                for found in result["predictions"][number]
            ]
            record |= board.gold.measure(output, names_in(run.data.train))
            record |= {key: result[key] for key in (*COSTS, "dev_f1", "hardware", "versions")}
            if "concepts" in result:
                record["concepts"] = result["concepts"][number]
            self.records.append(record | {"protocol": board.protocol})
            name, levels = cell.name, dict(cell.levels)
            if uses.count(corpus) > 1:
                name, levels["data"] = f"{name}, data={cell.data.title}", cell.data.title
            board.add(name, levels, output, record)

    def _board(self, run: PlannedRun, corpus: str, on_dev: bool) -> Board:
        splits, split = run.data.corpora[corpus], self.grid.study.split
        key = (corpus, data_hash(splits[split]), on_dev)
        protocol = {
            "split": split,
            "data_sha256": key[1],
            "matching": "conlleval",
            "trained_on_dev": on_dev,
            "labels": sorted(labels_in(splits[split])),
        }
        training = splits["train"] + splits["dev"] if on_dev else splits["train"]
        board = Board(corpus, protocol, Gold(splits[split], self.segmenter), training)
        return self.boards.setdefault(key, board)


def _counted(predicted: Iterable[Document], board: Board, run: PlannedRun) -> tuple[Output, Any]:
    """Another tool's mentions, as `score` would count them, and the scores of its ids."""
    given, annotated = board.gold.documents, run.data.labels_of(board.corpus)
    found = LabelRule(known=annotated, saved=run.cell.spec.labels).renamed(predicted)
    gold = LabelRule(known=labels_in(found)).gold(given, annotated)
    counted = gold.counted(pair(given, found))
    ids = gold.trial(counted, linked=counted if spellings(counted) else None).scores.as_dict()
    if labels_in(gold.documents) != labels_in(given):
        counted = [relabel(document, {"*": UNTYPED}) for document in counted]
    return output_of(counted), ids.get("concepts")
