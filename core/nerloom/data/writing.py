"""From documents to a file that is whole or absent, with an account of what it cannot hold."""

import gzip
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from nerloom.contracts.formats import Format, Target
from nerloom.contracts.parts import Segmenter
from nerloom.data.reading import PathName, build_format, format_classes
from nerloom.documents.document import Document, Words
from nerloom.documents.terminal import VisibleStream
from nerloom.errors import NerloomError, log
from nerloom.files.storage import atomic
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

    The format is told from the path's ending unless it is named. Returns, and logs, the counts
    of what the format could not hold.
    """
    writer = Writer(path, format, options or {}, overwrite, registry or Registry())
    return writer.write(documents)


class Writer:
    """Made before any long work, so that a fault in the output's settings shows at once."""

    def __init__(
        self,
        path: PathName,
        format: str | None,
        options: Mapping[str, Any],
        overwrite: bool,
        registry: Registry,
    ) -> None:
        self.path, self.overwrite, self.registry = path, overwrite, registry
        self.name = format or _format_of(Path(path), registry)
        self.format = writable_format(self.name, options, registry)
        if self.format.writes_folder:
            if path == "-" or Path(path).is_file() or any(Path(path).glob("*")):
                raise NerloomError(f"{self.name} writes a folder. Name a new or empty one with -o.")
        elif path != "-":
            check_output(path, overwrite)
        elif self.format.binary and sys.stdout.isatty():
            raise NerloomError(f"{self.name} is not text. Name a file with -o.")

    def write(self, documents: Iterable[Document]) -> dict[str, int]:
        target = Target(stream=io.StringIO(), sentences=sentence_finder(self.registry))
        documents = _counting_losses(documents, self.format, target.losses)
        if self.format.writes_folder:
            with atomic(Path(self.path)) as draft:
                draft.mkdir()
                self.format.write(documents, replace(target, folder=draft))
        else:
            with open_output(self.path, self.overwrite) as stream:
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
        return document.words or segmenter().segment(document.text)

    return sentences


def writable_format(name: str, options: Mapping[str, Any], registry: Registry) -> Format:
    built = build_format(name, options, registry)
    if type(built).write is Format.write:
        raise NerloomError(f"{name} can be read but not written. Choose another with --to.")
    return built


def check_output(path: PathName, overwrite: bool) -> None:
    if Path(path).is_dir():
        raise NerloomError(f"{path}: this is a folder. Name a file.")
    if Path(path).is_file() and not overwrite:
        raise NerloomError(f"{path}: this file exists. Replace it with --overwrite.")


@contextmanager
def open_output(path: PathName, overwrite: bool) -> Iterator[TextIO]:
    if path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**_TEXT)
        yield VisibleStream(sys.stdout) if sys.stdout.isatty() else sys.stdout
        return
    check_output(path, overwrite)
    path = Path(path)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with opener(path, "wt", **_TEXT) as stream:
            yield stream
    else:
        with atomic(path) as draft, opener(draft, "wt", **_TEXT) as stream:
            yield stream


def _format_of(path: Path, registry: Registry) -> str:
    name = path.name.lower().removesuffix(".gz")
    classes = format_classes(registry)
    # The longest ending decides, and of two that share it, the one that writes.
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
            f"{path}: its ending does not settle the format. Give --to with: {valid}."
        )
    return names[0]


def _counting_losses(
    documents: Iterable[Document], writer: Format, losses: Counter[str]
) -> Iterator[Document]:
    for document in documents:
        losses.update(f"documents' {k!r} details" for k in document.extra if not writer.keeps(k))
        for entity in document.entities:
            losses.update(f"mentions' {k!r} details" for k in entity.extra if not writer.keeps(k))
            if entity.score is not None and not writer.keeps("score"):
                losses["mentions' scores"] += 1
        yield document
