"""A search for each cell's best settings on dev. Optuna suggests, and each trial is a plain run."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState

from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import peek_json, write_json
from nerloom.specs.fingerprint import digest
from nerloom.studies.grid import Cell
from nerloom.studies.leaderboards import Leaderboards
from nerloom.studies.runs import SEARCHES, PlannedRun, Planner
from nerloom.studies.study import Range, SearchOptions, Settings, label_of

# So many trials must finish before their scores guide the sampler, or prune another trial.
STARTUP_TRIALS = 5
# A space is used up when so many random draws give only repeated or invalid settings.
MOST_DRAWS = 1000

Failures = Mapping[Path, str]


@dataclass
class Trial:
    params: dict[str, Any]
    """As Optuna has them: a listed value is its index."""
    min_f1: list[float]
    """For each epoch, the dev F1 below which it is pruned."""
    run: PlannedRun
    _curve: list[float] = field(default_factory=list)

    def curve(self) -> list[float]:
        """The dev F1 after each epoch; empty without a result."""
        self._curve = self._curve or (self.run.result() or {}).get("dev_f1", [])
        return self._curve

    def pruned(self) -> bool:
        epochs = len(curve := self.curve())
        checked = min(len(self.min_f1), self.run.cell.spec.training.epochs - 1)
        return 0 < epochs <= checked and max(curve) < self.min_f1[epochs - 1]


def tune(
    cells: Sequence[Cell],
    planner: Planner,
    boards: Leaderboards,
    run_missing: Callable[[Sequence[PlannedRun]], Failures],
    capacity: Callable[[], int],
) -> list[Cell]:
    """The cells with their best settings. The trials are recorded in `boards`."""
    study = planner.grid.study
    assert study.search
    on_dev = {"split": "dev", "test_on": None, "predictions": [], "seeds": study.seeds[:1]}
    planner = replace(planner, grid=replace(planner.grid, study=study.model_copy(update=on_dev)))
    searches = [Search(cell, study.search, planner) for cell in cells]
    selected = [search for search in searches if search.cell.selected]
    begun = [trial.run for search in selected for trial in search.trials]
    n_done = sum(run.result() is not None for run in begun)
    log.info(f"{plural(len(selected) * study.search.trials, 'trial')} on dev, {n_done:,} done")
    failures = dict(run_missing(begun))
    while trials := _next_round(selected, failures, capacity):
        failures |= run_missing([trial.run for trial in trials])
        for trial in (trial for trial in trials if trial.curve()):
            settings = label_of(trial.run.cell.notes["settings"])
            pruned = ", pruned" if trial.pruned() else ""
            log.info(
                f"{trial.run.cell.name} {settings}: dev F1 {100 * max(trial.curve()):.1f}{pruned}"
            )

    # Trials get records, but no leaderboard: their scores are those that chose them.
    scored, tuned = Leaderboards(planner.grid, [], planner.reader, planner.limit), []
    for search in searches:
        for trial in search.trials:
            notes = {**trial.run.cell.notes, "pruned": trial.pruned()}
            scored.add([replace(trial.run, cell=replace(trial.run.cell, notes=notes))], failures)
        cell, summary = search.cell, search.summary()
        boards.searches.append(summary)
        if summary["ranking"]:
            best = summary["ranking"][0]["settings"]
            tuned.append(replace(cell, spec=cell.template.spec(best), notes={"settings": best}))
        else:
            boards.leave_out(cell, "no trial of its search has a result.")
    boards.records += scored.records
    return tuned


def _next_round(
    searches: Sequence["Search"], failures: Failures, capacity: Callable[[], int]
) -> list[Trial]:
    """A trial of each search in turn, until every worker has one."""
    trials: list[Trial] = []
    while more := [trial for search in searches if (trial := search.suggest(failures))]:
        trials += more
        if len(trials) >= capacity():
            break
    return trials


class Search:
    """Stores only what it has suggested. The scores are in the runs' folders, as a grid's are."""

    def __init__(self, cell: Cell, options: SearchOptions, planner: Planner) -> None:
        self.cell, self.options, self.planner = cell, options, planner
        self.distributions = {path: self._distribution(path) for path in options.space}
        first = self._run(options.probes()[0], 0, [])
        key = digest([first.folder.name, options.model_dump(exclude={"trials"})])[:16]
        self.path = planner.out / SEARCHES / f"{key}.json"
        self.trials: list[Trial] = []
        if self.path.exists() and not peek_json(self.path):
            raise NerloomError(f"{self.path}: damaged. Delete it to repeat that search.")
        for stored in peek_json(self.path).get("trials", [])[: options.trials]:
            self._add(**stored)

    def suggest(self, failures: Failures) -> Trial | None:
        """One more trial; None if the search has ended."""
        if len(self.trials) == self.options.trials or not (params := self._ask(failures)):
            return None
        self._add(params, self._medians() if self.options.prune else [])
        stored = [{"params": trial.params, "min_f1": trial.min_f1} for trial in self.trials]
        write_json(self.path, {"trials": stored})
        return self.trials[-1]

    def summary(self) -> dict[str, Any]:
        """Its `ranking` has the trials that were not pruned, the best first."""
        complete = [{**t.run.cell.notes, "f1": max(t.curve())} for t in self._complete()]
        return {
            "spec": self.cell.name,
            "data": self.cell.data.title,
            "space": self.options.model_dump()["space"],
            "trials": len(self.trials),
            "ranking": sorted(complete, key=lambda trial: -trial["f1"]),
        }

    def _ask(self, failures: Failures) -> dict[str, Any] | None:
        # Seeding each trial lets a resumed search suggest what an unbroken one would.
        seed = int(digest([self.planner.grid.study.seeds[0], len(self.trials)])[:8], 16)
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(n_startup_trials=STARTUP_TRIALS, seed=seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for trial in self.trials:
            if (curve := trial.curve()) or trial.run.folder in failures:
                told = optuna.create_trial(
                    params=trial.params,
                    distributions=self.distributions,
                    state=TrialState.PRUNED if trial.pruned() else TrialState.COMPLETE,
                    value=max(curve, default=0),
                    intermediate_values=dict(enumerate(curve)),
                )
                study.add_trial(told)
        tried = [trial.run.cell.notes["settings"] for trial in self.trials]
        for draw in range(MOST_DRAWS):
            params = study.ask(self.distributions).params
            if (settings := self._settings(params)) not in tried and self._is_valid(settings):
                return params
            if draw == 0:
                study.sampler = optuna.samplers.RandomSampler(seed)
        return None

    def _complete(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.curve() and not trial.pruned()]

    def _medians(self) -> list[float]:
        """The median stopping rule: of the dev F1 of the complete trials, after each epoch."""
        epochs = zip_longest(*(trial.curve() for trial in self._complete()))
        reached = ([f1 for f1 in epoch if f1 is not None] for epoch in epochs)
        return [median(f1s) for f1s in reached if len(f1s) >= STARTUP_TRIALS]

    def _add(self, params: dict[str, Any], min_f1: list[float]) -> None:
        run = self._run(self._settings(params), len(self.trials) + 1, min_f1)
        self.trials.append(Trial(params, min_f1, run))

    def _run(self, settings: Settings, number: int, min_f1: list[float]) -> PlannedRun:
        pruning = [{"name": "pruning", "min_f1": min_f1}] if min_f1 else []
        of_trial = {"training.train_on_dev": False, "training.callbacks+": pruning}
        cell = replace(
            self.cell,
            name=f"{self.cell.name}, trial {number}",
            spec=self.cell.template.spec(settings | of_trial),
            notes={"trial": number, "settings": settings},
        )
        return self.planner.plan([cell])[0][0]

    def _settings(self, params: dict[str, Any]) -> Settings:
        settings = {}
        for path, values in self.options.space.items():
            value = params[path]
            if isinstance(values, list):
                value = values[value]
            elif isinstance(value, float):  # three digits, to be read and typed
                value = min(max(float(f"{value:.3g}"), values.low), values.high)
            settings[path] = value
        return settings

    def _distribution(self, path: str) -> BaseDistribution:
        values = self.options.space[path]
        if not isinstance(values, Range):
            return CategoricalDistribution(range(len(values)))
        low, high = values.low, values.high
        # The option decides, since `{low: 0, high: 1}` may well be a range of shares.
        takes_fractions = self._is_valid(self.options.probes()[0] | {path: low + 0.5})
        if isinstance(low, int) and isinstance(high, int) and not takes_fractions:
            return IntDistribution(low, high, log=values.log)
        return FloatDistribution(low, high, log=values.log)

    def _is_valid(self, settings: Settings) -> bool:
        with suppress(NerloomError):
            return bool(self.cell.template.spec(settings))
        return False
