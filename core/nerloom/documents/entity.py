"""A mention in a text. Character offsets are the only truth."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from math import isfinite
from typing import Any

from nerloom.documents.concepts import Concept
from nerloom.errors import NerloomError

Offsets = tuple[int, int]
"""A half-open range of characters."""

Attribute = bool | int | float | str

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
    concepts: tuple[Concept, ...] = ()
    """What the mention stands for, by its file or by a linker. A composite mention has several."""
    attributes: Mapping[str, Attribute] = field(default_factory=dict, hash=False)
    """What else is known of the mention, such as `{"negated": True}`."""
    well_formed: bool = True
    """False if its tags broke their scheme, as a leading I- does. Strict scoring ignores it."""
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    """The other keys that the user's record of the mention had, as JSON values."""
    details: dict[str, Any] = field(default_factory=dict, hash=False)
    """What a format needs to write the mention back, as JSON values under the format's name."""

    def __repr__(self) -> str:
        names = ("start", "end", "label", "text", "score", "fragments", "concepts", "attributes")
        values = ((name, getattr(self, name)) for name in names)
        return f"Entity({', '.join(f'{n}={v!r}' for n, v in values if v not in (None, (), {}))})"

    @property
    def ranges(self) -> tuple[Offsets, ...]:
        """Its fragments, or else its one range."""
        return self.fragments or ((self.start, self.end),)

    def linked_to(self, concepts: Iterable[Concept]) -> "Entity":
        """The same mention, with these concepts in place of any that it had."""
        return self._with(tuple(concepts), self.attributes)

    def with_attributes(self, /, **values: Attribute | None) -> "Entity":
        """The same mention, with these attributes added or changed. None removes one."""
        kept = {name: v for name, v in {**self.attributes, **values}.items() if v is not None}
        for name, value in kept.items():
            if not (isfinite(value) if isinstance(value, float) else isinstance(value, int | str)):
                raise NerloomError(f"attribute {name}: {value!r} is not a bool, number or text.")
        return self._with(self.concepts, kept)

    def _with(self, concepts: tuple[Concept, ...], attributes: Mapping[str, Attribute]) -> "Entity":
        return Entity(  # in half the time that `replace` takes
            self.start,
            self.end,
            self.label,
            text=self.text,
            score=self.score,
            fragments=self.fragments,
            concepts=concepts,
            attributes=attributes,
            well_formed=self.well_formed,
            extra=self.extra,
            details=self.details,
        )

    def covered(self, text: str) -> str:
        """What the offsets select in a text."""
        return " ".join(text[start:end] for start, end in self.ranges)
