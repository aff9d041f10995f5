"""The commands that stream their inputs to one output: convert, inspect, tag, link and lookup."""

import csv
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerloom import collector
from nerloom.contracts.source import Problems, Source
from nerloom.data.reading import PathName, Reader, read_inputs
from nerloom.data.writing import Output, Writer, check_output
from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document
from nerloom.documents.labels import Renames, labels_in, relabel_all
from nerloom.documents.terminal import highlight, visible
from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import is_output
from nerloom.specs.spec import default_segmenter

if TYPE_CHECKING:
    from nerloom.model.model import Model


@collector.seldom()
def convert(inputs: Sequence[str], output: Output, reader: Reader, renames: Renames) -> None:
    stream = _Stream(inputs, output, reader)
    stream.write(relabel_all(stream.documents, renames))


def inspect(inputs: Sequence[str], reader: Reader) -> dict[str, Any]:
    """What files, folders or corpora hold, and what is wrong with them."""
    from nerloom.data import corpora, inspection  # here, as tagging should start quickly

    problems = Problems(reader.skip_invalid, keep=True)
    parts = dict(part for name in inputs for part in corpora.parts_of(name, reader, problems))
    segmenter = default_segmenter(reader.registry).build()
    return inspection.inspect(parts, segmenter, problems.messages) | {"skipped": problems.skipped}


@collector.seldom()
def tag(
    model: PathName,
    inputs: Sequence[str],
    texts: Sequence[str],
    output: Output,
    reader: Reader,
    **loading: Any,
) -> None:
    """`loading` has the arguments of `nerloom.load`."""
    if not inputs and not texts:
        raise NerloomError("nothing to tag. Give files, --text TEXT, or - for standard input.")
    stream = _Stream(inputs, output, reader)
    loaded = _load(model, registry=reader.registry, **loading)
    loaded = loaded.with_parses() if stream.writer.format.writes_parses else loaded
    tagged = loaded.stream(chain(texts, noting_mentions(stream.documents, stream.in_place)))
    if output.path == "-" and not output.format and sys.stdout.isatty():
        for document in tagged:
            print((f"{visible(document.id)}: " if inputs else "") + highlight(document))
    else:
        stream.write(tagged)
    collector.settle()  # or the model's caches would be scanned just before the command ends


def link(
    model: PathName,
    inputs: Sequence[str],
    output: Output,
    reader: Reader,
    renames: Renames,
    **loading: Any,
) -> None:
    stream = _Stream(inputs, output, reader)
    loaded = _load(model, device="cpu", registry=reader.registry, **loading)
    given = relabel_all(stream.documents, renames)
    stream.write(loaded.link(_noting_ids(given, loaded.labels, stream.in_place)))


def lookup(
    model: PathName, terms: Sequence[str], label: str | None, **loading: Any
) -> Iterator[tuple[str, list[Concept]]]:
    """A file's name stands for the terms on its lines."""
    loaded = _load(model, device="cpu", **loading)
    for given in terms:
        is_file = given == "-" or given.lower().endswith((".txt", ".csv", ".tsv", ".gz"))
        is_file = is_file or ("." in given and isfile(given))  # noqa: PTH113 (it never raises)
        for term in _terms_in(given) if is_file else [given]:
            yield term, loaded.lookup(term, label)


def _terms_in(name: str) -> Iterator[str]:
    with Source(None if name == "-" else Path(name)) as source:
        for number, line in source.lines():
            cells = next(csv.reader([line]), []) if source.suffix == ".csv" else line.split("\t")
            terms = [cell.strip() for cell in cells if cell.strip()]
            if len(terms) > 1:
                raise NerloomError(f"{source.name}:{number}: expected one term to a line.")
            yield from terms


class _Stream:
    """No output replaces an input, except that one file may be rewritten if nothing is lost."""

    def __init__(self, inputs: Sequence[str], output: Output, reader: Reader) -> None:
        path = str(output.path)
        is_same = len(inputs) == 1 and path != "-" and is_output(Path(inputs[0]), path)
        self.in_place = is_same and not reader.skip_invalid
        self.writer = Writer(output, reader.registry)
        if path != "-" and Path(path).is_file():
            read = reader.companions(filter(Path.is_file, map(Path, inputs)))
            check_output(path, output.overwrite, read if self.in_place else [*inputs, *read])
        self.writer.check()
        self.documents = read_inputs(inputs, path, reader)

    def write(self, documents: Iterable[Document]) -> None:
        live = sys.stderr.isatty() and not (self.writer.output.path == "-" and sys.stdout.isatty())
        self.writer.write(_with_progress(documents, live), lossless=self.in_place)


@collector.paused()
def _load(model: PathName, **loading: Any) -> "Model":
    from nerloom.backends.loading import load  # here, as converting needs no onnxruntime

    return load(model, **loading)


def noting_mentions(documents: Iterable[Document], in_place: bool = False) -> Iterator[Document]:
    """Tagging replaces the mentions that an input has, and says so."""
    replaced = 0
    for document in documents:
        replaced += len(document.entities)
        if replaced and in_place:
            raise NerloomError("the output would replace the input's mentions. Give another -o.")
        yield document
    if replaced:
        log.warning(f"the output has the model's mentions, not the input's {replaced:,}.")


def _noting_ids(
    documents: Iterable[Document], known: Collection[str], in_place: bool
) -> Iterator[Document]:
    labels, replaced = set(), 0
    for document in documents:
        labels |= labels_in([document])
        replaced += sum(bool(entity.concepts) for entity in document.entities)
        if replaced and in_place:
            raise NerloomError("the output would replace the input's ids. Give another -o.")
        yield document
    if not labels:
        log.warning("the input has no mentions to link. `nerloom tag` finds and links them.")
    if unknown := sorted(labels - set(known)):
        log.warning(f"the model does not know the label {', '.join(unknown)}. See --labels.")
    if replaced:
        had = f"not those of {plural(replaced, 'mention')}"
        log.warning(f"the output has the model's ids, {had}, unless it cannot link their label.")


def _with_progress(documents: Iterable[Document], live: bool) -> Iterator[Document]:
    """Count documents as they pass: live on a terminal, and elsewhere in a line each minute."""
    started = shown = time.monotonic()
    entities = 0
    try:
        for count, document in enumerate(documents, 1):
            entities += len(document.entities)
            if (now := time.monotonic()) - shown > (0.2 if live else 60):
                shown, rate = now, count / (now - started)
                state = f"{plural(count, 'document')}, {rate:,.1f} a second, {entities:,} mentions"
                if live:
                    print(f"\x1b[K{state}", end="\r", file=sys.stderr, flush=True)
                else:
                    log.info(state)
            yield document
    finally:
        if live:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
