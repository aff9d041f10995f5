"""A text with its entities, and with the words that a model has split it into."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.markup import to_html
from nerloom.documents.parse import Parse

Words = Sequence[Sequence[Offsets]]
"""Where the words of each sentence lie."""

SHOWN = 50


@dataclass(frozen=True, slots=True)
class Document:
    """A text, exactly as given, and the entities in it."""

    id: str
    text: str
    entities: Sequence[Entity] = ()
    _: KW_ONLY
    words: Words | None = field(default=None, repr=False)
    """Where the words of each sentence lie; None for raw text that no model has tagged."""
    segmented: bool = field(default=False, repr=False)
    """True if a model's segmenter found the words. Words that a file gave are always kept."""
    extra: dict[str, Any] = field(default_factory=dict, repr=False)
    """The user's own columns, an article's year and the like, and `sections`, as JSON values."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    """What a format needs to write the document back, as JSON values under the format's name."""
    parses: Sequence[Parse] | None = field(default=None, repr=False, compare=False)
    """One for each sentence of `words`, if the model that tagged it parses."""
    trees: Sequence[Parse | None] = field(default=(), repr=False, compare=False)
    """The gold parses that a treebank gave: one for each sentence, or None where it lacks one."""

    def __post_init__(self) -> None:
        entities = [e if e.text else replace(e, text=e.covered(self.text)) for e in self.entities]
        object.__setattr__(self, "entities", entities)

    @property
    def given_words(self) -> Words | None:
        """The words, if the document came split into them."""
        return None if self.segmented else self.words

    def _repr_html_(self) -> str:
        return to_html(self.text, self.entities)


class Documents(list[Document]):
    """A list that shows itself in a notebook."""

    def _repr_html_(self) -> str:
        shown = [to_html(document.text, document.entities) for document in self[:SHOWN]]
        if len(self) > SHOWN:
            shown.append(f"and {len(self) - SHOWN:,} more")
        return "<hr>".join(shown)


def unsegmented(document: Document) -> Document:
    """The document without the words and parses that another model may have left on it."""
    if not document.segmented and document.parses is None:
        return document
    return replace(document, words=document.given_words, segmented=False, parses=None)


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
