"""From a study file to its cells, each of them validated."""

import copy
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from nerloom.data.catalogue import catalogue
from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import is_inside
from nerloom.registry import Registry
from nerloom.specs.layers import Overrides, RawSpec, parse_setting
from nerloom.specs.spec import Spec, validate
from nerloom.studies.selection import Selection
from nerloom.studies.study import Data, Settings, Study, label_of, read_study
from nerloom.training.base_model import BaseModel

MAX_CELLS = 10_000


class Level(NamedTuple):
    """One choice on one axis of the grid."""

    axis: str
    label: str
    value: Any
    place: str = ""
    share: float = 1


@dataclass(frozen=True)
class Template:
    """A cell's spec before a search's settings, and the model that it fine-tunes, if any."""

    raw: RawSpec
    base: BaseModel | None
    study: Study
    registry: Registry

    def spec(self, settings: Settings) -> Spec:
        raw, study = copy.deepcopy(self.raw), self.study
        raw.override(settings, "search")
        try:
            spec = validate(raw, self.registry)
        except NerloomError as error:
            raise NerloomError(" ".join(raw.faults) or str(error)) from None
        if study.split == "dev" and spec.training.train_on_dev:
            raise NerloomError("it trains on dev, which is the split to score.")
        if study.test_on and spec.training.merging == "apart":
            raise NerloomError("it keeps labels apart by corpus, so it fits no other corpus.")
        is_own = study.base is not None or bool(study.specs)
        return self.base.fitting(spec, is_own=is_own) if self.base else spec


@dataclass(frozen=True)
class Cell:
    """A spec on some data. It is run once for each seed."""

    name: str
    levels: Mapping[str, str]
    data: Data
    share: float
    template: Template
    spec: Spec
    selected: bool
    """False if --only passes it over."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """What a search adds to the record of each of its runs."""

    def seeded(self, seed: int) -> Spec:
        return replace(self.spec, training=self.spec.training.model_copy(update={"seed": seed}))


@dataclass(frozen=True)
class Grid:
    path: Path
    study: Study
    cells: Sequence[Cell]
    left_out: Sequence[dict[str, str]]

    def locate(self, corpus: str) -> str:
        """A corpus's name, or else its folder."""
        return corpus if corpus in catalogue() else _beside(self.path, corpus)

    def runs(self) -> list[list[str]]:
        """The name, the data and the seed of each selected run."""
        cells = [cell for cell in self.cells if cell.selected]
        folds = [f", fold {number + 1}" for number in range(self.study.folds or 0)] or [""]
        runs = product(cells, self.study.seeds, folds)
        rows = [(cell, f"seed {seed}{fold}") for cell, seed, fold in runs]
        if search := self.study.search:
            rows[:0] = [(cell, f"{plural(search.trials, 'trial')} on dev") for cell in cells]
        return [[cell.name, f"on {cell.data.title}", what] for cell, what in rows]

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
    overrides = overrides if isinstance(overrides, Mapping) else list(overrides)  # read many times
    axes = [_spec_levels(study)]
    for axis, values in study.vary.items():
        axes.append(_levels(axis, values, places[("vary", axis)]))
    if study.shares != [1]:
        axes.append([Level("share", f"{100 * s:g}%", {}, share=s) for s in study.shares])
    if len(study.data) * prod(map(len, axes)) > MAX_CELLS:
        raise NerloomError(f"{path}: a study may have at most {MAX_CELLS:,} cells.")
    probes = study.search.probes() if study.search else [{}]
    _check_searched(
        path, probes[0], [level.value for axis in axes[1:] for level in axis], overrides
    )
    opened = cache(lambda model: BaseModel.open(_beside(path, model), out or path, registry))
    cells, left_out = [], []
    for data, (first, *varied) in product(study.data, product(*axes)):
        named = [first, *varied] if len(axes[0]) > 1 or not varied else varied
        name = ", ".join(
            level.label if level is first else f"{level.axis}={level.label}" for level in named
        )
        init = ChainMap(*(level.value for level in varied)).get("init", study.init)
        base = opened(str(init)) if init else None
        inherited = base.settings() if base else {}
        raw = RawSpec.of(inherited if first.value is None else first.value, folder=path.parent)
        raw.override(study.set, places.get(("set",), str(path)))
        raw.override(data.set, places[("data",)])
        for level in varied:
            raw.override({k: v for k, v in level.value.items() if k != "init"}, level.place)
        raw.override(overrides)
        template = Template(raw, base, study, registry)
        try:
            spec, *_ = map(template.spec, probes)
        except NerloomError as error:
            left_out.append({"spec": name, "data": data.title, "reason": str(error)})
            continue
        levels = {level.axis: level.label for level in named}
        share = min(level.share for level in named)
        selected = not only or only in f"{name} on {data.title}"
        cells.append(Cell(name, levels, data, share, template, spec, selected))
    grid = Grid(path, study, cells, left_out)
    _check(grid, only, out)
    for cell in left_out:
        log.warning("left out {spec} on {data}: {reason}".format_map(cell))
    return grid


def _beside(study: Path, name: str) -> str:
    """Paths are relative to the study file."""
    path = study.parent / name
    return str(path.resolve()) if path.exists() else name


def _check_searched(path: Path, space: Settings, varied: list[Settings], typed: Overrides) -> None:
    given = typed if isinstance(typed, Mapping) else dict(parse_setting(s, "--set") for s in typed)
    if both := space.keys() & set(given).union(*varied):
        raise NerloomError(f"{path}: {min(both)} is searched, so `vary` and --set cannot set it.")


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
    if study.base is None and not study.specs:
        return [Level("spec", study.init or "", None)]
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
    return [Level(axis, label_of(value), {axis: value}, place) for value in values]
