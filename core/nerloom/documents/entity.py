"""A mention in a text. Character offsets are the only truth."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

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

    def covered(self, text: str) -> str:
        """What the offsets select in a text."""
        return " ".join(text[start:end] for start, end in self.ranges)
