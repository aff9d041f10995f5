"""One sentence as the network sees it: words, their parse, and spans over them."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

NEXT = "next"
"""The relation from a piece to the one before it in the same word."""


class Span(NamedTuple):
    """A labelled, half-open range of words in one sentence."""

    start: int
    end: int
    label: str
    score: float = 1.0


class Parse(NamedTuple):
    """A part of speech, a head and a relation for each position. A root is its own head."""

    pos: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]


@dataclass(frozen=True, slots=True)
class Sentence:
    words: Sequence[str]
    _: KW_ONLY
    spans: Sequence[Span] = ()
    """The gold mentions; empty outside training."""
    unannotated: Collection[str] = ()
    """The labels that its corpus does not mark, so that such mentions may be missing from it."""
    parse: Parse | None = None
    """The parse of the words, if the spec has a parser."""
    word_ids: Sequence[int] = ()
    """The word that owns each piece; set once the encoder has prepared the sentence."""

    def piece_parse(self) -> Parse:
        """The parse lifted onto pieces.

        Dependencies join first pieces. Every other piece hangs from the one before it by the
        relation `next`, and shares its word's part of speech.
        """
        if self.parse is None:
            raise ValueError("no parse: describe this component with needs_parse=True")
        first: dict[int, int] = {}
        for piece, word in enumerate(self.word_ids):
            first.setdefault(word, piece)
        pos, heads, relations = [], [], []
        for piece, word in enumerate(self.word_ids):
            leads = piece == first[word]
            pos.append(self.parse.pos[word])
            heads.append(first[self.parse.heads[word]] if leads else piece - 1)
            relations.append(self.parse.relations[word] if leads else NEXT)
        return Parse(pos, heads, relations)
