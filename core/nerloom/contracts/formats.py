"""The contract of a file format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import filterfalse
from pathlib import Path
from typing import ClassVar, TextIO

from nerloom.contracts.parts import Part
from nerloom.contracts.source import Source
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity, Offsets
from nerloom.errors import NerloomError


class Match(IntEnum):
    """A format's confidence that it can read a file. The highest wins; a tie is an error."""

    NO = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


@dataclass(frozen=True, kw_only=True)
class Target:
    """Where a format writes. The core puts the result in place once it is complete."""

    stream: TextIO
    folder: Path | None = None
    """Takes the stream's place for a format that sets `writes_folder`."""
    sentences: Callable[[Document], Sequence[Sequence[Offsets]]]
    """A document's own words, or else the segmenter's."""
    losses: Counter[str] = field(default_factory=Counter)
    """Count here what cannot be written, under a plural noun, and the user is told."""

    def count_lost(self, owner: Document | Entity, keeps: Callable[[str], bool]) -> None:
        """Count what a document or a mention has that `keeps` refuses, as `Format.keeps` would."""
        lost = set(filterfalse(keeps, owner.extra))
        if owner.details:
            lost |= {name for name in owner.details if not keeps(f"details.{name}")}
        if isinstance(owner, Entity):
            if owner.concepts and not keeps("concept"):
                lost.add("concept")
            if owner.attributes and not keeps("attributes"):
                lost.add("attributes")
            if owner.score is not None and not keeps("score"):
                self.losses["mentions' scores"] += 1
        noun = "mentions" if isinstance(owner, Entity) else "documents"
        for key in sorted(lost):
            self.losses[f"{noun}' {key!r} details"] += 1


class Format(Part):
    """Reads documents, writes them, or both."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """File extensions that mean this format, in lower case and with the dot."""
    writes_folder: ClassVar[bool] = False
    writes_parses: ClassVar[bool] = False
    """If set, `nerloom tag` has a model's `dependencies` head parse the documents."""
    binary: ClassVar[bool] = False
    """If set, its suffixes alone claim a file. It reads `source.path`, and writes to
    `target.stream.buffer`."""

    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.CERTAIN if source.suffix in cls.suffixes else Match.NO

    @classmethod
    def companions(cls, path: Path) -> Iterable[Path]:
        """Other files that belong with this one, and are not read on their own from a folder."""
        return ()

    def keeps(self, key: str) -> bool:
        """Whether `write` holds a mention's `score`, `concept` or `attributes`, a key of `extra`,
        or as `details.NAME` a key of `details`. The core reports the others as lost."""
        return False

    def read(self, source: Source) -> Iterator[Document]:
        """The documents of one input, in order and one at a time."""
        raise NerloomError(f"{source.name}: this format can be written but not read.")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        """Write documents as they come, without holding them all."""
        raise NerloomError("this format can be read but not written. Choose another with --to.")
