"""Documents and their entities. Character offsets are the only truth."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

Offsets = tuple[int, int]
"""A half-open range of characters."""

UNTYPED = "Entity"
"""The label of a mention whose file gives none, as with bare B, I and O tags."""

SHOWN = 50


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
        return self.fragments or ((self.start, self.end),)

    def covered(self, text: str) -> str:
        """What the offsets select in a text."""
        return " ".join(text[start:end] for start, end in self.ranges)


@dataclass(frozen=True, slots=True)
class Document:
    """A text, exactly as given, and the entities in it."""

    id: str
    text: str
    entities: Sequence[Entity] = ()
    _: KW_ONLY
    sentences: Sequence[Sequence[Offsets]] | None = field(default=None, repr=False)
    """The words of each sentence, where a file gave them; None for raw text."""
    extra: dict[str, Any] = field(default_factory=dict, repr=False)
    """What a file said beyond this, as JSON values under the name of its format."""

    def __post_init__(self) -> None:
        entities = [e if e.text else replace(e, text=e.covered(self.text)) for e in self.entities]
        object.__setattr__(self, "entities", entities)

    def _repr_html_(self) -> str:
        from nerloom.display.html import highlight

        return highlight(self)


class Documents(list[Document]):
    """A list that shows itself in a notebook."""

    def _repr_html_(self) -> str:
        shown = [document._repr_html_() for document in self[:SHOWN]]
        return "<hr>".join(shown + [f"and {len(self) - SHOWN:,} more"] * (len(self) > SHOWN))


def join_words(sentences: Iterable[Sequence[str]]) -> tuple[str, list[list[Offsets]]]:
    """A text for ready-split words, one sentence to a line, and where each word lies in it."""
    lines, located, position = [], [], 0
    for words in sentences:
        offsets = []
        for word in words:
            offsets.append((position, position + len(word)))
            position += len(word) + 1
        lines.append(" ".join(words))
        located.append(offsets)
    return "\n".join(lines), located
