"""The commands that tag."""

import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nerloom
from nerloom import collector
from nerloom.cli import options as o
from nerloom.cli.output import with_progress
from nerloom.documents.document import Document
from nerloom.documents.labels import labels_in, relabel_all
from nerloom.documents.terminal import highlight, visible
from nerloom.errors import NerloomError, log, plural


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
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Keep only this label. Repeat it for more.")
    ] = None,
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
    with collector.paused():
        from nerloom.data.reading import read_inputs
        from nerloom.data.writing import Writer
        from nerloom.jobs.replacing import noting_mentions

    if not files and not text:
        raise NerloomError("nothing to tag. Give files, --text TEXT, or - for standard input.")
    reader = o.reader(format, options, encoding, skip_invalid)
    written = o.values(to_options, "--to-option")
    if jobs or scheduler:
        from nerloom.jobs.bulk import BulkJob
        from nerloom.jobs.pool import Pool
        from nerloom.model.folder import find

        if text or out == "-" or not files or "-" in files:
            raise NerloomError("--jobs and --scheduler take files, and a folder for them with -o.")
        job = BulkJob(
            model=find(model).resolve(),
            overrides=settings or (),
            min_score=min_score,
            only=sorted(only or ()),
            reading={f.name: getattr(reader, f.name) for f in fields(reader) if f.repr},
            format=to or "jsonl",
            options=written,
            device=device,
        )
        return job.run(files, Path(out), overwrite, Pool(jobs or 1, scheduler, device))
    documents = noting_mentions(read_inputs(files or (), out, reader))
    name = to or ("jsonl" if out == "-" else None)
    writer = Writer(out, name, written, overwrite, reader.registry)
    loaded = nerloom.load(
        model,
        device=device,
        overrides=settings or (),
        min_score=min_score,
        only=only or (),
        registry=reader.registry,
    )
    tagged = with_progress(loaded.stream(chain(text or (), documents)), out)
    if out == "-" and not to and sys.stdout.isatty():
        for document in tagged:
            name = f"{visible(document.id)}: " if files else ""
            print(name + highlight(document))
    else:
        writer.write(tagged)


def link(
    model: o.ModelName,
    files: Annotated[list[str], Argument(metavar="FILE...", help="Files or folders; - is stdin.")],
    to: o.To = None,
    out: o.Out = "-",
    overwrite: o.Overwrite = False,
    to_options: o.ToOptions = None,
    settings: o.Settings = None,
    labels: o.Labels = None,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Give ids to the mentions that files already have."""
    from nerloom.data.reading import read_inputs
    from nerloom.data.writing import Writer

    reader = o.reader(format, options, encoding, skip_invalid)
    documents = relabel_all(read_inputs(files, out, reader), o.renames(labels))
    name = to or ("jsonl" if out == "-" else None)
    writer = Writer(out, name, o.values(to_options, "--to-option"), overwrite, reader.registry)
    loaded = nerloom.load(model, device="cpu", overrides=settings or (), registry=reader.registry)
    writer.write(with_progress(loaded.link(_noting_ids(documents, loaded.labels)), out))


def _noting_ids(documents: Iterable[Document], known: Collection[str]) -> Iterator[Document]:
    labels, replaced = set(), 0
    for document in documents:
        labels |= labels_in([document])
        replaced += sum(bool(entity.concepts) for entity in document.entities)
        yield document
    if not labels:
        log.warning("the input has no mentions to link. `nerloom tag` finds and links them.")
    if unknown := sorted(labels - set(known)):
        log.warning(f"the model does not know the label {', '.join(unknown)}. See --labels.")
    if replaced:
        log.warning(f"the output has the model's ids, not those of {plural(replaced, 'mention')}.")
