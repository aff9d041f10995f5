"""The command that runs a study."""

from itertools import product
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_table
from nerloom.documents.terminal import visible
from nerloom.errors import NerloomError, log, plural


def compare(
    study: Annotated[Path, Argument(metavar="STUDY", help="A study's YAML file.")],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="For the runs and the reports.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Validate, and list the runs.")] = False,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Runs at a time on this machine.")] = 1,
    scheduler: o.Scheduler = None,
    settings: o.Settings = None,
    only: Annotated[
        str | None, Option(metavar="TEXT", help="Only the cells with this in their name.")
    ] = None,
    limit: Annotated[
        int | None,
        Option("--slice", min=1, metavar="N", help="Use N documents of each split, as a trial."),
    ] = None,
    keep_models: Annotated[bool, Option("--keep-models", help="Keep each run's model.")] = False,
    device: o.Device = "auto",
) -> None:
    """Train specs x corpora x seeds, and report which is better."""
    from nerloom.jobs.pool import Pool
    from nerloom.studies.grid import read_grid

    reader = nerloom.Reader()
    grid = read_grid(study, settings or (), only, reader.registry)
    for cell in grid.left_out:
        log.warning("left out {spec} on {data}: {reason}".format_map(cell))
    if dry_run:
        cells, seeds = [cell for cell in grid.cells if cell.selected], grid.study.seeds
        folds = [f", fold {number + 1}" for number in range(grid.study.folds or 0)] or [""]
        runs = product(cells, seeds, folds)
        print_table([[c.name, f"on {c.data.title}", f"seed {s}{fold}"] for c, s, fold in runs])
        return
    if out is None:
        raise NerloomError("give --out DIR for the runs and the reports, or --dry-run.")
    pool = Pool(jobs, scheduler, device)

    from nerloom.studies import compare, tables  # matplotlib and SciPy

    results = compare.compare(grid, out, pool, reader, limit=limit, keep_models=keep_models)
    for note in tables.unlearned(results):
        log.warning(note)
    for number, board in enumerate(results["boards"]):
        print(visible(tables.title(board)))
        print_table([row[:5] for row in tables.scores(board)], numeric=True)
        for comparison in [c for c in results["comparisons"] if c["board"] == number][:1]:
            print(visible(comparison["verdict"]))
    log.info(f"wrote {out / 'report.html'}")
    if failed := {run["key"] for run in results["runs"] if run["f1"] is None}:
        log.error(f"{plural(len(failed), 'run')} failed. The same command tries again.")
        raise Exit(1)
