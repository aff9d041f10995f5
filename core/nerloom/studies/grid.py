"""From a study file to its cells, each of them validated."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from nerloom.data.catalogue import catalogue
from nerloom.errors import NerloomError, log
from nerloom.files.storage import is_inside
from nerloom.registry import Registry
from nerloom.specs.layers import Overrides, RawSpec
from nerloom.specs.spec import Spec, validate
from nerloom.studies.selection import Selection
from nerloom.studies.study import Data, Settings, Study, read_study

MAX_CELLS = 10_000


class Level(NamedTuple):
    """One choice on one axis of the grid."""

    axis: str
    label: str
    value: Any
    place: str = ""
    share: float = 1


@dataclass(frozen=True)
class Cell:
    """A spec on some data. It is run once for each seed."""

    name: str
    levels: Mapping[str, str]
    data: Data
    share: float
    spec: Spec
    selected: bool
    """False if --only passes it over."""

    def seeded(self, seed: int) -> Spec:
        return replace(self.spec, training=self.spec.training.model_copy(update={"seed": seed}))


@dataclass(frozen=True)
class Grid:
    path: Path
    study: Study
    cells: Sequence[Cell]
    left_out: Sequence[dict[str, str]]

    def locate(self, corpus: str) -> str:
        """A corpus's name, or else its folder, which is relative to the study file."""
        if corpus in catalogue():
            return corpus
        beside = self.path.parent / corpus
        return str(beside.resolve()) if beside.exists() else corpus

    def runs(self) -> list[list[str]]:
        """The name, the data and the seed of each selected run."""
        cells = [cell for cell in self.cells if cell.selected]
        folds = [f", fold {number + 1}" for number in range(self.study.folds or 0)] or [""]
        runs = product(cells, self.study.seeds, folds)
        return [[c.name, f"on {c.data.title}", f"seed {seed}{fold}"] for c, seed, fold in runs]

    def selections(self, cell: Cell, limit: int | None = None) -> list[Selection]:
        """One for each fold, or just one."""
        study, own = self.study, cell.data.corpora
        whole = Selection(
            corpora=[self.locate(name) for name in own],
            test_on=[self.locate(name) for name in study.scored(cell.data) if name not in own],
            split=study.split,
            limit=limit,
            folds=study.folds,
            share=cell.share,
        )
        return [replace(whole, fold=fold) for fold in range(study.folds or 1)]


def read_grid(
    path: Path, overrides: Overrides, only: str | None, registry: Registry, out: Path | None = None
) -> Grid:
    study, places = read_study(path)
    axes = [_spec_levels(study)]
    for axis, values in study.vary.items():
        axes.append(_levels(axis, values, places[("vary", axis)]))
    if study.shares != [1]:
        axes.append([Level("share", f"{100 * s:g}%", {}, share=s) for s in study.shares])
    if len(study.data) * prod(map(len, axes)) > MAX_CELLS:
        raise NerloomError(f"{path}: a study may have at most {MAX_CELLS:,} cells.")
    cells, left_out = [], []
    for data, (base, *varied) in product(study.data, product(*axes)):
        named = [base, *varied] if len(axes[0]) > 1 or not varied else varied
        name = ", ".join(
            level.label if level is base else f"{level.axis}={level.label}" for level in named
        )
        selected = not only or only in f"{name} on {data.title}"
        raw = RawSpec.of(base.value, folder=path.parent)
        raw.override(study.set, places.get(("set",), str(path)))
        raw.override(data.set, places[("data",)])
        for level in varied:
            raw.override(level.value, level.place)
        raw.override(overrides)
        try:
            spec = validate(raw, registry)
            if study.split == "dev" and spec.training.train_on_dev:
                raise NerloomError("it trains on dev, which is the split to score.")
            if study.test_on and spec.training.merging == "apart":
                raise NerloomError("it keeps labels apart by corpus, so it fits no other corpus.")
            levels = {level.axis: level.label for level in named}
            share = min(level.share for level in named)
            cells.append(Cell(name, levels, data, share, spec, selected))
        except NerloomError as error:
            reason = " ".join(raw.faults) or str(error)
            left_out.append({"spec": name, "data": data.title, "reason": reason})
    grid = Grid(path, study, cells, left_out)
    _check(grid, only, out)
    for cell in left_out:
        log.warning("left out {spec} on {data}: {reason}".format_map(cell))
    return grid


def _check(grid: Grid, only: str | None, out: Path | None) -> None:
    if not any(cell.selected for cell in grid.cells):
        reasons = dict.fromkeys(cell["reason"] for cell in grid.left_out)
        trouble = f"no valid cell has {only!r} in its name." if only else "no cell is valid:"
        raise NerloomError("\n  ".join([f"{grid.path}: {trouble}", *reasons]))
    names = [(cell.name, cell.data.title) for cell in grid.cells]
    if len(set(names)) < len(names):
        raise NerloomError(f"{grid.path}: a spec or a value under `vary` is given twice.")
    for cell in {cell.data.title: cell for cell in grid.cells}.values():
        for corpus in grid.selections(cell)[0].find():
            if out and any(is_inside(out, str(split)) for split in corpus.splits.values()):
                raise NerloomError(f"{out}: this is inside {corpus.name}. Give another --out.")
    corpora = {corpus for data in grid.study.data for corpus in grid.study.scored(data)}
    for row in grid.study.predictions:
        if row.corpus not in corpora:
            raise NerloomError(f"{grid.path}: predictions: {row.corpus!r} is not under `data`.")
        if any(row.name == name for name, _ in names):
            raise NerloomError(f"{grid.path}: predictions: a spec has the name {row.name!r} too.")


def _spec_levels(study: Study) -> list[Level]:
    specs = study.specs or [study.base or {}]
    if isinstance(specs, Mapping):
        return [Level("spec", name, spec) for name, spec in specs.items()]
    return [
        Level("spec", spec if isinstance(spec, str) else f"spec {number}", spec)
        for number, spec in enumerate(specs, 1)
    ]


def _levels(axis: str, values: list[Any] | dict[str | int, Settings], place: str) -> list[Level]:
    if isinstance(values, Mapping):
        return [Level(axis, str(name), value, place) for name, value in values.items()]
    return [Level(axis, _label(value), {axis: value}, place) for value in values]


def _label(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_label, value)) or "none"
    if isinstance(value, dict):
        options = " ".join(f"{key}={_label(v)}" for key, v in value.items() if key != "name")
        return str(value.get("name", "")) + (f"({options})" if options else "")
    return value if isinstance(value, str) else json.dumps(value, default=str)
