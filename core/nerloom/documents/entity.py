"""A mention in a text. Character offsets are the only truth."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from nerloom.documents.concepts import KEYS, Concept, concepts_in, spelled

Offsets = tuple[int, int]
"""A half-open range of characters."""

UNTYPED = "Entity"
"""The label of a mention whose file gives none, as with bare B, I and O tags."""


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled, half-open range of characters in a document's text."""

    start: int
    end: int
    label: str
    _: KW_ONLY
    text: str = ""
    """The mention, with a space between fragments. A document fills it in when it is empty."""
    score: float | None = None
    fragments: tuple[Offsets, ...] = ()
    """The parts of a discontinuous mention; empty for any other."""
    well_formed: bool = field(default=True, repr=False)
    """False if its tags broke their scheme, as a leading I- does. Strict scoring ignores it."""
    extra: dict[str, Any] = field(default_factory=dict, hash=False, repr=False)
    """What a file said beyond this, as JSON values under the name of its format."""

    @property
    def ranges(self) -> tuple[Offsets, ...]:
        """Its fragments, or else its one range."""
        return self.fragments or ((self.start, self.end),)

    @property
    def concepts(self) -> tuple[Concept, ...]:
        """What it stands for, by its file or by a linker. A composite mention has several."""
        return concepts_in(self.extra)

    def linked_to(self, concepts: Sequence[Concept]) -> "Entity":
        """The same mention, with these concepts in place of any that it had."""
        extra = {key: value for key, value in self.extra.items() if key not in KEYS}
        return Entity(  # in half the time that `replace` takes
            self.start,
            self.end,
            self.label,
            text=self.text,
            score=self.score,
            fragments=self.fragments,
            well_formed=self.well_formed,
            extra=extra | spelled(concepts),
        )

    def covered(self, text: str) -> str:
        """What the offsets select in a text."""
        return " ".join(text[start:end] for start, end in self.ranges)
