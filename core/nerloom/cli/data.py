"""The commands that need only files."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nerloom.cli import options as o
from nerloom.cli.output import print_json, print_table
from nerloom.documents.terminal import visible

if TYPE_CHECKING:
    from nerloom.data.reading import Reader
    from nerloom.data.writing import Output

Share = Annotated[
    float | None, Option(metavar="SHARE", help="Its fraction. By default 0.1, or as in --out.")
]


def convert(files: o.Files, reader: "Reader", output: "Output", labels: o.Labels = None) -> None:
    """Write files in another format, and say what it cannot hold."""
    from nerloom.jobs import streams

    streams.convert(files, output, reader, o.renames(labels))


def split(
    files: o.Files,
    reader: "Reader",
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The folder for the splits.")],
    dev: Share = None,
    test: Share = None,
    seed: Annotated[int | None, Option(metavar="N", help="The random seed of the split.")] = None,
    to: o.To = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Split documents into train, dev and test, with rare labels in each."""
    from nerloom.data.splitting import split_files
    from nerloom.data.writing import Output

    output = Output(out, to, overwrite=overwrite)
    splits = split_files(files, output, reader, dev=dev, test=test, seed=seed)
    labels = [Counter(e.label for d in part for e in d.entities) for part in splits.values()]
    rows = [["", *splits], ["documents", *(f"{len(part):,}" for part in splits.values())]]
    for label, _ in sum(labels, Counter[str]()).most_common():
        rows.append([f"label {label}", *(f"{counts[label]:,}" for counts in labels)])
    print_table(rows, numeric=True)


def inspect(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Files, folders or corpora.")],
    reader: "Reader",
    as_json: o.AsJson = False,
) -> None:
    """Count what files hold, and list what is wrong with them."""
    from nerloom.jobs import streams

    (print_json if as_json else _print_report)(streams.inspect(files, reader))


def _print_report(report: dict[str, Any]) -> None:
    columns = report["parts"]
    rows = [["", *columns]]
    for key, value in next(iter(columns.values())).items():
        if isinstance(value, int):
            rows.append([key.replace("_", " "), *(f"{part[key]:,}" for part in columns.values())])
    for key in report["lengths"]:
        spreads = (part["lengths"][key] for part in columns.values())
        name = f"{key.replace('_', ' ')}: mean, max"
        rows.append([name, *(f"{spread['mean']:,}, {spread['max']:,}" for spread in spreads)])
    for label in report["labels"]:
        counts = (part["labels"].get(label, 0) for part in columns.values())
        rows.append([f"label {label}", *(f"{count:,}" for count in counts)])
    print_table(rows, numeric=True)
    shared = "{of} repeats {documents:,} documents and {sentences:,} long sentences of {in}."
    for line in [*map(shared.format_map, report["overlap"]), *report["problems"]]:
        print(visible(line))
