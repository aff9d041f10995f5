"""From documents to a file that is whole or absent, with an account of what it cannot hold."""

import gzip
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TextIO

from nerloom.contracts.formats import Format, Target
from nerloom.contracts.parts import Segmenter
from nerloom.data.reading import PathName, build_format, format_classes
from nerloom.data.segmenting import segment
from nerloom.documents.document import Document, Words
from nerloom.documents.terminal import VisibleStream
from nerloom.errors import NerloomError, log
from nerloom.files.storage import PARTIAL, atomic, is_inside, is_output, locked, remove, writing_to
from nerloom.registry import Registry
from nerloom.specs.spec import default_segmenter

# Half of a surrogate pair, which JSON input can hold, is written as JSON's own escape.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


def write(
    documents: Iterable[Document],
    path: PathName,
    *,
    format: str | None = None,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
) -> dict[str, int]:
    """Write documents to a path, or to standard output given `-`.

    The format is detected from the extension unless it is named. Returns, and logs, the counts
    of what the format could not hold.
    """
    output = Output(path, format, options or {}, overwrite)
    return Writer(output, registry or Registry()).write(documents)


@dataclass(frozen=True)
class Output:
    """Where a command writes, and in which format. `-` is standard output."""

    path: PathName = "-"
    format: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    overwrite: bool = False


class Writer:
    """Made before any long work, so that a fault in the output's settings shows at once."""

    def __init__(self, output: Output, registry: Registry) -> None:
        self.output, self.sentences = output, sentence_finder(registry)
        path = Path(output.path)
        self.name = output.format or ("jsonl" if output.path == "-" else _format_of(path, registry))
        self.format = writable_format(self.name, output.options, registry)

    def check(self) -> None:
        """Refuse a path that cannot take this format, or that holds something to keep."""
        path = self.output.path
        if self.format.writes_folder:
            if path == "-" or Path(path).is_file() or any(Path(path).glob("*")):
                raise NerloomError(f"{self.name} writes a folder. Name a new or empty one with -o.")
        elif path != "-":
            check_output(path, self.output.overwrite)
        elif self.format.binary and sys.stdout.isatty():
            raise NerloomError(f"{self.name} is not text. Name a file with -o.")

    def write(self, documents: Iterable[Document], *, lossless: bool = False) -> dict[str, int]:
        """With `lossless`, nothing is written if the format cannot hold everything."""
        self.check()
        with _claimed(self.output.path, self.check) as draft:
            losses = self.fill(draft, documents)
            if losses and lossless:
                raise NerloomError(f"{self.output.path} is the input too. Name another with -o.")
        return losses

    def fill(self, draft: Path | None, documents: Iterable[Document]) -> dict[str, int]:
        """Write to a draft of the output, or to standard output. Returns the losses."""
        target = Target(stream=io.StringIO(), sentences=self.sentences)
        documents = _counting_losses(documents, self.format, target)
        if draft and self.format.writes_folder:
            draft.mkdir()
            self.format.write(documents, replace(target, folder=draft))
        else:
            with _opened(draft, self.output.path) as stream:
                self.format.write(documents, replace(target, stream=stream))
        for what, count in (+target.losses).items():
            log.warning(f"{self.name} cannot hold {what}: {count:,} lost.")
        return dict(+target.losses)


def sentence_finder(registry: Registry) -> Callable[[Document], Words]:
    """Gives a document's own words, or else the default segmenter's."""

    @cache
    def segmenter() -> Segmenter:
        return default_segmenter(registry).build()

    def sentences(document: Document) -> Words:
        return document.words or segment(segmenter(), document)

    return sentences


def writable_format(name: str, options: Mapping[str, Any], registry: Registry) -> Format:
    built = build_format(name, options, registry)
    if type(built).write is Format.write:
        raise NerloomError(f"{name} can be read but not written. Choose another with --to.")
    return built


def check_output(path: PathName, overwrite: bool, inputs: Iterable[PathName] = ()) -> None:
    """Refuse to replace a file unasked, or at all if it is among the input files and folders."""
    path = Path(path)
    if path.is_dir():
        raise NerloomError(f"{path}: this is a folder. Name a file.")
    for name in map(Path, inputs if path.is_file() and path.stat().st_size else ()):
        # A page in a folder is never an input, since no format reads pages.
        held = () if path.suffix == ".html" else [name, *name.rglob("*")]
        if is_output(name, str(path)) or any(is_inside(path, entry) for entry in held):
            raise NerloomError(
                f"{path}: this is read as an input ({name}), and would be lost as the output too. "
                "Name another output, or delete this file first."
            )
    if path.is_file() and not overwrite:
        raise NerloomError(f"{path}: this file exists. Replace it with --overwrite.")


@contextmanager
def open_output(path: PathName, overwrite: bool) -> Iterator[TextIO]:
    """A stream for text that is no list of documents, such as a page."""
    with _claimed(path, partial(check_output, path, overwrite)) as draft, _opened(draft, path) as f:
        yield f


@contextmanager
def _claimed(name: PathName, check: Callable[[], None]) -> Iterator[Path | None]:
    """A draft of an output that no other command is writing. None is standard output."""
    path = Path(os.path.realpath(name))
    if name == "-" or (Path(name).exists() and not (path.is_file() or path.is_dir())):
        with writing_to("standard output" if name == "-" else str(name)):
            yield None if name == "-" else Path(name)  # a pipe or a device is never replaced
        return
    with locked(Path(name), path.parent / f".{path.name}.lock"):
        check()
        left_by_killed = re.compile(rf"\.{re.escape(path.name)}\.\d+{PARTIAL}")
        remove(*(file for file in path.parent.iterdir() if left_by_killed.fullmatch(file.name)))
        with atomic(Path(name)) as draft:
            yield draft
            check()  # another program may have written there meanwhile


@contextmanager
def _opened(draft: Path | None, name: PathName) -> Iterator[TextIO]:
    if draft:
        opener: Any = gzip.open if Path(name).suffix.lower() == ".gz" else open
        with opener(draft, "wt", **_TEXT) as stream:
            yield stream
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**_TEXT)
        yield VisibleStream(sys.stdout) if sys.stdout.isatty() else sys.stdout
        sys.stdout.flush()


def _format_of(path: Path, registry: Registry) -> str:
    name = path.name.lower().removesuffix(".gz")
    classes = format_classes(registry)
    # The longest extension decides, and of two that share it, the one that writes.
    claims = {
        format: (len(suffix), kind.write is not Format.write)
        for format, kind in classes.items()
        for suffix in kind.suffixes
        if name.endswith(suffix)
    }
    names = [format for format, claim in claims.items() if claim == max(claims.values())]
    if len(names) != 1:
        valid = ", ".join(names or classes)
        raise NerloomError(
            f"{path}: the extension does not tell the format. Give --to with: {valid}."
        )
    return names[0]


def _counting_losses(
    documents: Iterable[Document], writer: Format, target: Target
) -> Iterator[Document]:
    for document in documents:
        target.count_lost(document, writer.keeps)
        for entity in document.entities:
            target.count_lost(entity, writer.keeps)
        yield document
