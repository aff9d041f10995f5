"""The commands that need only files."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import nerloom
from nerloom import collector
from nerloom.cli import options as o
from nerloom.cli.output import print_json, print_table, with_progress
from nerloom.documents.terminal import visible

Files = Annotated[list[str], Argument(metavar="FILE...", help="Files or folders; - is stdin.")]


@collector.seldom()
def convert(
    files: Files,
    to: o.To = None,
    out: o.Out = "-",
    overwrite: o.Overwrite = False,
    to_options: o.ToOptions = None,
    labels: o.Labels = None,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Write files in another format, and say what it cannot hold."""
    from nerloom.data.reading import read_inputs
    from nerloom.documents.labels import relabel_all

    reader = o.reader(format, options, encoding, skip_invalid)
    documents = read_inputs(files, out, reader)
    nerloom.write(
        with_progress(relabel_all(documents, o.renames(labels)), out),
        out,
        format=to or ("jsonl" if out == "-" else None),
        options=o.values(to_options, "--to-option"),
        overwrite=overwrite,
        registry=reader.registry,
    )


def split(
    files: Files,
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The folder for the splits.")],
    dev: Annotated[float, Option(metavar="SHARE", help="Of the documents, for dev.")] = 0.1,
    test: Annotated[float, Option(metavar="SHARE", help="Of the documents, for test.")] = 0.1,
    seed: Annotated[int, Option(metavar="N", help="Another gives another split.")] = 0,
    to: o.To = None,
    overwrite: o.Overwrite = False,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Share documents out into train, dev and test, with rare labels in each."""
    from nerloom.data.splitting import split_files

    reader = o.reader(format, options, encoding, skip_invalid)
    splits = split_files(
        files,
        Path(out),
        dev=dev,
        test=test,
        seed=seed,
        format=to or "jsonl",
        overwrite=overwrite,
        reader=reader,
    )
    labels = [Counter(e.label for d in part for e in d.entities) for part in splits.values()]
    rows = [["", *splits], ["documents", *(f"{len(part):,}" for part in splits.values())]]
    for label, _ in sum(labels, Counter[str]()).most_common():
        rows.append([f"label {label}", *(f"{counts[label]:,}" for counts in labels)])
    print_table(rows, numeric=True)


def inspect(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Files, folders or corpora.")],
    as_json: o.AsJson = False,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Count what files hold, and list what is wrong with them."""
    from nerloom.contracts.source import Problems
    from nerloom.data import inspection
    from nerloom.data.corpora import parts_of
    from nerloom.specs.spec import default_segmenter

    reader = o.reader(format, options, encoding, skip_invalid)
    problems = Problems(skip_invalid, keep=True)
    parts = {name: part for file in files for name, part in parts_of(file, reader, problems)}
    segmenter = default_segmenter(reader.registry).build()
    report = inspection.inspect(parts, segmenter, problems.messages)
    report["skipped"] = problems.skipped
    (print_json if as_json else _print_report)(report)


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
