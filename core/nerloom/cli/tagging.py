"""The commands that tag."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from nerloom.cli import options as o

if TYPE_CHECKING:
    from nerloom.data.reading import Reader
    from nerloom.data.writing import Output


def tag(
    model: o.ModelName,
    reader: "Reader",
    output: "Output",
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Files or folders; - is stdin.")
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text to tag.")
    ] = None,
    settings: o.Settings = None,
    min_score: o.MinScore = 0,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Keep only this label. Repeat it for more.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Tag N files at a time, each to its own output in -o."),
    ] = None,
    scheduler: o.Scheduler = None,
    device: o.Device = "auto",
) -> None:
    """Find entities in text."""
    loading = {"overrides": settings or [], "min_score": min_score, "only": sorted(only or ())}
    if jobs or scheduler:
        from nerloom.jobs.bulk import tag_each
        from nerloom.jobs.pool import Pool

        inputs = ["-"] if text or not files else files  # neither is a file, so both are refused
        tag_each(model, inputs, output, reader, Pool(jobs or 1, scheduler, device), **loading)
    else:
        from nerloom.jobs import streams

        streams.tag(model, files or (), text or (), output, reader, device=device, **loading)


def link(
    model: o.ModelName,
    files: o.Files,
    reader: "Reader",
    output: "Output",
    settings: o.Settings = None,
    labels: o.Labels = None,
) -> None:
    """Give ids to the mentions that files already have."""
    from nerloom.jobs import streams

    streams.link(model, files, output, reader, o.renames(labels), overrides=settings or ())
