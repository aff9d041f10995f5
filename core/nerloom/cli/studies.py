"""The command that runs a study."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_table
from nerloom.documents.terminal import visible
from nerloom.errors import NerloomError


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
        Option("--slice", min=1, metavar="N", help="Use N documents of each split, as a check."),
    ] = None,
    keep_models: Annotated[bool, Option("--keep-models", help="Keep each run's model.")] = False,
    device: o.Device = "auto",
) -> None:
    """Train specs x corpora x seeds, and report which is better."""
    if dry_run:
        from nerloom.studies.grid import read_grid

        return print_table(read_grid(study, settings or (), only, nerloom.Registry()).runs())
    if out is None:
        raise NerloomError("give --out DIR for the runs and the reports, or --dry-run.")
    results = nerloom.compare(
        study,
        out,
        overrides=settings or (),
        only=only,
        limit=limit,
        jobs=jobs,
        scheduler=scheduler,
        device=device,
        keep_models=keep_models,
    )
    _print_results(results)
    failed = [run for run in results["runs"] if run["f1"] is None and "trial" not in run]
    if failed or not all(search["ranking"] for search in results["searches"]):
        raise Exit(1)


def _print_results(results: dict[str, Any]) -> None:
    from nerloom.studies import notes, summary, tables

    if results["searches"]:
        print_table(summary.best_trials(results)[2], numeric=True)
    for board, verdict in zip(results["boards"], notes.verdicts(results), strict=False):
        print(visible(verdict))
        print_table([row[:5] for row in tables.scores(board)], numeric=True)
        if len(rows := tables.by_label(board)) > 1:
            print_table(rows, numeric=True)
