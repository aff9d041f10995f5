"""A study from start to end: plan, run what is missing, compare, report."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json
from nerloom.jobs.pool import Pool
from nerloom.jobs.worker import Failure
from nerloom.studies import runs
from nerloom.studies.boards import Boards
from nerloom.studies.grid import Grid
from nerloom.studies.reports import REPORTS, RESULTS, write_reports
from nerloom.studies.runs import PlannedRun


def _is_study(path: Path) -> bool:
    return "boards" in peek_json(path / RESULTS) or any(
        "corpora" in peek_json(task) for task in path.glob(f"{runs.RUNS}/*/{runs.TASK}")
    )


LAYOUT = Layout(_is_study, REPORTS, reserved=(runs.RUNS, *REPORTS))


def compare(
    grid: Grid, out: Path, pool: Pool, reader: Reader, *, limit: int | None, keep_models: bool
) -> dict[str, Any]:
    """Returns the contents of `results.json`."""
    with OutputFolder(out, LAYOUT).claimed() as output:
        # The cells that --only passes over stay in the reports, if they were there.
        reported = {(r["spec"], r["data"]) for r in peek_json(out / RESULTS).get("runs", ())}
        cells = [c for c in grid.cells if c.selected or (c.name, c.data.title) in reported]
        planned = list(runs.plan(grid, cells, out, limit, reader))
        boards = Boards(grid, planned, reader, limit)
        selected = [run for folds in planned for run in folds if run.cell.selected]
        failures = _run_missing(selected, pool, keep_models)
        for folds in planned:
            cell, seed = folds[0].cell, folds[0].seed
            if cell.selected or all(run.result() for run in folds):
                boards.add(folds, failures)
            else:
                reason = f"seed {seed} has no run with the present settings."
                boards.left_out.append(
                    {"spec": cell.name, "data": cell.data.title, "reason": reason}
                )
        with output.replacing() as draft:
            return write_reports(boards, draft)


def _run_missing(planned: Sequence[PlannedRun], pool: Pool, keep_models: bool) -> dict[Path, str]:
    missing = {run.folder: run for run in planned if run.result() is None}
    log.info(f"{plural(len(planned), 'run')}, of which {len(missing):,} to do")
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
    with (folder / runs.LOG).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)

    from nerloom.studies.performing import perform  # torch, which only the workers need

    perform(folder, device, keep_model)
