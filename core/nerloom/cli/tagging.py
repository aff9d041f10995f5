"""The commands that tag and link."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nerloom.cli import options as o
from nerloom.cli.output import print_table

if TYPE_CHECKING:
    from nerloom.data.reading import Reader
    from nerloom.data.writing import Output


def tag(
    model: o.ModelName,
    reader: "Reader",
    output: "Output",
    loading: dict[str, Any],
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Files or folders; - is stdin.")
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text to tag.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Tag N files at a time, each to its own output in -o."),
    ] = None,
    scheduler: o.Scheduler = None,
    device: o.Device = "auto",
) -> None:
    """Find entities in text."""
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
    vocabulary: o.Vocabulary = None,
    labels: o.Labels = None,
) -> None:
    """Give ids to the mentions that files already have."""
    from nerloom.jobs import streams

    loading = o.loading(settings, vocabulary)
    streams.link(model, files, output, reader, o.renames(labels), **loading)


def lookup(
    model: o.ModelName,
    terms: Annotated[
        list[str],
        Argument(metavar="TERM...", help="Terms, or .txt files with one to a line; - is stdin."),
    ],
    label: Annotated[
        str | None, Option("--label", metavar="LABEL", help="Only this label's concepts.")
    ] = None,
    as_json: o.AsJson = False,
    settings: o.Settings = None,
    vocabulary: o.Vocabulary = None,
) -> None:
    """Show the ids that terms may have, best first."""
    from nerloom.jobs import streams

    rows = [["term", "concept", "name", "score", "match"]]
    for term, concepts in streams.lookup(model, terms, label, **o.loading(settings, vocabulary)):
        if as_json:
            candidates = [concept.columns([concept]) for concept in concepts]
            print(json.dumps({"term": term, "candidates": candidates}))
        else:
            cells = [
                [c.id, c.name or "", f"{c.score:.2f}" if c.score else "", c.match or ""]
                for c in concepts
            ]
            rows += [[term, *row] for row in cells or [["none", "", "", ""]]]
    if not as_json:
        print_table(rows)
