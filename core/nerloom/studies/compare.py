"""A study from start to end: plan, run what is missing, compare, report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError, log, plural
from nerloom.studies import runs
from nerloom.studies.grid import Grid
from nerloom.studies.launch import Launcher


def compare(
    grid: Grid,
    out: Path,
    launcher: Launcher,
    reader: Reader,
    *,
    jobs: int,
    scheduler: str | None,
    limit: int | None,
) -> dict[str, Any]:
    """Returns the contents of `results.json`."""
    if out.is_file() or (_would_replace(out) and not (out / runs.RUNS).is_dir()):
        raise NerloomError(f"{out}: this holds files that are not a study's. Choose another --out.")
    planned = list(runs.plan(grid, out, limit, reader))

    from nerloom.studies.boards import Boards
    from nerloom.studies.reports import write_reports

    boards = Boards(grid, planned, reader, limit)
    failures = _run_missing(planned, launcher, jobs, scheduler)
    for run in planned:
        boards.add(run, failures.get(run.folder))
    return write_reports(boards, out)


def _would_replace(out: Path) -> bool:
    return any(out.glob("report.*")) or any(out.glob("results.*"))


def _run_missing(
    planned: Sequence[runs.Run], launcher: Launcher, jobs: int, scheduler: str | None
) -> dict[Path, str]:
    missing = {run.folder: run for run in planned if run.result() is None}
    log.info(f"{plural(len(planned), 'run')}, of which {len(missing):,} to do")
    if not missing:
        return {}
    if launcher.device != "auto" and not scheduler:
        from nerloom.model.devices import choose_device

        choose_device(launcher.device)
    for folder, run in missing.items():
        runs.write_json(folder / runs.TASK, run.task)
    folders, failures = list(missing), {}
    outcomes = (
        launcher.on_cluster(folders, scheduler) if scheduler else launcher.locally(folders, jobs)
    )
    for count, (folder, failure) in enumerate(outcomes, 1):
        state = f"[{count}/{len(folders)}] {missing[folder].name}"
        if failure is None:
            log.info(state)
        else:
            failures[folder] = failure
            log.warning(f"{state} failed: {failure} See {folder / runs.LOG}")
    return failures
