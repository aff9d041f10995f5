"""The commands that tag, and that make a model faster at it."""

import sys
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import with_progress
from nerloom.display.terminal import highlight, visible
from nerloom.errors import NerloomError, log, plural

if TYPE_CHECKING:
    from nerloom.deployment.bulk import Job, Task


def tag(
    model: o.ModelName,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Files or folders; - is stdin.")
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text to tag.")
    ] = None,
    to: o.To = None,
    out: o.Out = "-",
    overwrite: o.Overwrite = False,
    to_options: o.ToOptions = None,
    settings: o.Settings = None,
    min_score: o.MinScore = 0,
    jobs: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Tag N files at a time, each to its own output in -o."),
    ] = None,
    scheduler: o.Scheduler = None,
    device: o.Device = "auto",
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Find entities in text."""
    from nerloom.data.reading import read_inputs
    from nerloom.data.writing import Writer
    from nerloom.deployment.bulk import Job, noting_mentions

    if not files and not text:
        raise NerloomError("nothing to tag. Give files, --text TEXT, or - for standard input.")
    reader = o.reader(format, options, encoding, skip_invalid)
    written = o.values(to_options, "--to-option")
    if jobs or scheduler:
        if text or out == "-" or not files or "-" in files:
            raise NerloomError("--jobs and --scheduler take files, and a folder for them with -o.")
        if jobs and scheduler:
            raise NerloomError("give either --jobs or --scheduler, not both.")
        job = Job.of(model, settings or (), min_score, device, reader, to or "jsonl", written)
        return _in_bulk(job, job.plan(files, Path(out), overwrite), jobs or 1, scheduler)
    documents = noting_mentions(read_inputs(files or (), out, reader))
    name = to or ("jsonl" if out == "-" else None)
    writer = Writer(out, name, written, overwrite, reader.registry)
    loaded = nerloom.load(
        model,
        device=device,
        overrides=settings or (),
        min_score=min_score,
        registry=reader.registry,
    )
    tagged = with_progress(loaded.stream(chain(text or (), documents)), out)
    if out == "-" and not to and sys.stdout.isatty():
        for document in tagged:
            print(f"{visible(document.id)}: " * bool(files) + highlight(document))
    else:
        writer.write(tagged)


def _in_bulk(job: "Job", tasks: Sequence["Task"], jobs: int, scheduler: str | None) -> None:
    from nerloom.deployment.workers import locally, on_cluster

    if not tasks:
        return
    outcomes = on_cluster(job, tasks, scheduler) if scheduler else locally(job, tasks, jobs)
    failed, shown = 0, time.monotonic()
    for count, (task, warnings, error) in enumerate(outcomes, 1):
        for warning in warnings:
            log.warning(f"{task.source}: {warning}")
        if error:
            failed += 1
            log.error(error if str(task.source) in error else f"{task.source}: {error}")
        if count == len(tasks) or time.monotonic() - shown > 10:
            shown = time.monotonic()
            log.info(f"tagged {count - failed:,} of {plural(len(tasks), 'file')}")
    if failed:
        raise NerloomError(f"{plural(failed, 'file')} failed. The same command tries again.")


def export(
    model: o.ModelName,
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The export's folder.")],
    int8: Annotated[bool, Option("--int8", help="Keep the matrices as one byte a value.")] = False,
    check: Annotated[
        str, Option(metavar="FILE_OR_DATA", help="The text on which the two must agree.")
    ] = "sample",
    overwrite: o.Overwrite = False,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Write a model for onnxruntime, which tags without torch."""
    reader = o.reader(format, options, encoding, skip_invalid)
    print(nerloom.export(model, out, int8=int8, check=check, overwrite=overwrite, reader=reader))
