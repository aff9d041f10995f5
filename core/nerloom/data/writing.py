"""From documents to a file that is whole or absent, with an account of what it cannot hold."""

import gzip
import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from nerloom.contracts.formats import Format, Target
from nerloom.contracts.parts import Segmenter
from nerloom.data.reading import PathName, build_format, format_classes
from nerloom.documents.document import Document, Offsets
from nerloom.errors import NerloomError, log
from nerloom.registry import Registry
from nerloom.specs.spec import default_segmenter
from nerloom.storage import atomic

# Half of a surrogate pair, which JSON input can hold, is written as JSON's own escape.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


def write(
    documents: Iterable[Document],
    path: PathName,
    *,
    format: str | None = None,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    segmenter: Segmenter | None = None,
    registry: Registry | None = None,
) -> dict[str, int]:
    """Write documents to a path, or to standard output given `-`.

    The format is told from the path's ending unless it is named. Returns, and logs, the counts
    of what the format could not hold.
    """
    plugins = registry or Registry()
    name = format or _format_of(Path(path), plugins)
    writer = build_format(name, options or {}, plugins)

    @cache
    def splitter() -> Segmenter:
        return segmenter or default_segmenter(plugins).build()

    def sentences(document: Document) -> Sequence[Sequence[Offsets]]:
        return document.sentences or splitter().segment(document.text)

    losses = Counter[str]()
    documents = _counting_losses(documents, writer, losses)
    if writer.writes_folder:
        with _new_folder(path, name) as folder:
            target = Target(stream=io.StringIO(), folder=folder, sentences=sentences, losses=losses)
            writer.write(documents, target)
    else:
        with open_output(path, overwrite) as stream:
            writer.write(documents, Target(stream=stream, sentences=sentences, losses=losses))
    for what, count in (+losses).items():
        log.warning(f"{name} cannot hold {what}: {count:,} lost.")
    return dict(+losses)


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
        yield sys.stdout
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


@contextmanager
def _new_folder(path: PathName, name: str) -> Iterator[Path]:
    folder = Path(path)
    if path == "-" or folder.is_file() or any(folder.glob("*")):
        raise NerloomError(f"{name} writes a folder. Name a new or empty one with -o.")
    with atomic(folder) as draft:
        draft.mkdir()
        yield draft


def _format_of(path: Path, registry: Registry) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    classes = format_classes(registry)
    names = [name for name, kind in classes.items() if suffix in kind.suffixes]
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
