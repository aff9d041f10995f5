"""A study from start to end: plan, run what is missing, compare, report."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from nerloom.data.reading import PathName, Reader
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json
from nerloom.jobs.pool import Pool
from nerloom.jobs.worker import Failure
from nerloom.specs.layers import Overrides
from nerloom.studies import runs
from nerloom.studies.grid import read_grid
from nerloom.studies.leaderboards import Leaderboards
from nerloom.studies.notes import doubts
from nerloom.studies.reports import REPORTS, RESULTS, write_reports
from nerloom.studies.runs import PlannedRun, Planner


def _is_study(path: Path) -> bool:
    marks = {
        RESULTS: "boards",
        f"{runs.RUNS}/*/{runs.TASK}": "corpora",
        f"{runs.SEARCHES}/*": "trials",
    }
    return any(key in peek_json(file) for files, key in marks.items() for file in path.glob(files))


LAYOUT = Layout(_is_study, REPORTS, reserved=(runs.RUNS, runs.SEARCHES, *REPORTS))


def compare(
    study: PathName,
    out: PathName,
    *,
    overrides: Overrides = (),
    only: str | None = None,
    limit: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    device: str = "auto",
    keep_models: bool = False,
) -> dict[str, Any]:
    """Run what a study file asks for and `out` lacks. Writes the reports, and returns the results.

    `only` picks the cells with that text in their name, and `limit` takes so many documents of
    each split, as a check. A failed run stops no other, and its `f1` is None.
    """
    out, reader, pool = Path(out), Reader(), Pool(jobs, scheduler, device)
    grid = read_grid(Path(study), overrides, only, reader.registry, out)
    with OutputFolder(out, LAYOUT).claimed() as output:
        # The cells that `only` passes over stay in the reports, if they were there.
        reported = {(r["spec"], r["data"]) for r in peek_json(out / RESULTS).get("runs", ())}
        cells = [c for c in grid.cells if c.selected or (c.name, c.data.title) in reported]
        planner = Planner(grid, out, limit, reader)
        planned = planner.plan(cells)
        boards = Leaderboards(grid, planned, reader, limit)
        run_missing = partial(_run_missing, pool=pool, keep_models=keep_models)
        if grid.study.search:
            from nerloom.studies.search import tune  # Optuna

            planned = planner.plan(tune(cells, planner, boards, run_missing, pool.capacity))
        selected = [run for folds in planned for run in folds if run.cell.selected]
        n_missing = len({run.folder for run in selected if run.result() is None})
        log.info(f"{plural(len(selected), 'run')}, of which {n_missing:,} to do")
        failures = run_missing(selected)
        for folds in planned:
            boards.add(folds, failures)
        with output.replacing() as draft:
            results = write_reports(boards, draft)
    for doubt in doubts(results):
        log.warning(doubt)
    log.info(f"wrote {out / 'report.html'}")
    if failures:
        log.error(f"{plural(len(failures), 'run')} failed. The same command tries again.")
    return results


def _run_missing(planned: Sequence[PlannedRun], pool: Pool, keep_models: bool) -> dict[Path, str]:
    missing = {run.folder: run for run in planned if run.result() is None}
    if changed := sorted({change for run in missing.values() for change in run.changes()}):
        log.warning(f"some runs are redone, since these have changed: {', '.join(changed)}.")
    if missing and pool.device not in ("auto", "cpu") and not pool.scheduler:
        from nerloom.backends.torch.devices import choose_device  # torch

        choose_device(pool.device)
    for run in missing.values():
        run.begin()
    work = partial(_work, working_folder=Path.cwd(), device=pool.device, keep_model=keep_models)
    failures = {}
    for count, (folder, outcome) in enumerate(pool.run(work, list(missing), isolated=True), 1):
        state = f"[{count}/{len(missing)}] {missing[folder].name}"
        if changed := missing[folder].changes():
            outcome = Failure(f"it ran with other {', '.join(changed)} than the study has.")
        if isinstance(outcome, Failure):
            failures[folder] = " ".join(outcome.reason.split())
            log.warning(f"{state} failed: {failures[folder]} See {folder / runs.LOG}")
        else:
            log.info(state)
    return failures


def _work(folder: Path, *, working_folder: Path, device: str, keep_model: bool) -> None:
    if not (folder / runs.TASK).exists():
        raise NerloomError(f"this worker cannot see {folder}. Give --out a shared folder.")
    os.chdir(working_folder)
    _log_to(folder / runs.LOG)

    from nerloom.studies.performing import perform  # torch, which only the workers need

    perform(folder, device, keep_model)


def _log_to(path: Path) -> None:
    """All that this process prints, its libraries' output included."""
    with path.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
