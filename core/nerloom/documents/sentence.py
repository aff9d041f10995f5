"""One sentence as the network sees it: words, their parse, and spans over them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Offsets
from nerloom.documents.parse import NEXT, Parse
from nerloom.documents.plain import has_markup, plain_word

_BREAK = re.compile(r"(?<=\w)(?:[\xad\u200b\u2060\ufeff]+|[-\u2010][ \t]*\r?\n)\s*(?=\w)")


class Span(NamedTuple):
    """A labelled, half-open range of words in one sentence."""

    start: int
    end: int
    label: str
    score: float = 1.0
    fragments: tuple[tuple[int, int], ...] = ()
    """The ranges of words of a mention with gaps, in order; empty for any other."""

    @classmethod
    def over(cls, words: Sequence[int], label: str, score: float = 1.0) -> "Span":
        """The span of the words at these rising positions, with gaps where some are left out."""
        starts = [word for word in words if word - 1 not in words]
        ends = [word + 1 for word in words if word + 1 not in words]
        fragments = tuple(zip(starts, ends, strict=True)) if len(starts) > 1 else ()
        return cls(starts[0], ends[-1], label, score, fragments)

    @property
    def words(self) -> list[int]:
        """The positions of its words."""
        ranges = self.fragments or [(self.start, self.end)]
        return [word for start, end in ranges for word in range(start, end)]

    def shifted(self, by: int) -> "Span":
        """The same span, so many words further on."""
        fragments = tuple((start + by, end + by) for start, end in self.fragments)
        return Span(self.start + by, self.end + by, self.label, self.score, fragments)


@dataclass(frozen=True, slots=True)
class Sentence:
    """The words that a stage prepares, and their place in a document."""

    words: Sequence[str]
    _: KW_ONLY
    spans: Sequence[Span] = ()
    """The gold mentions that the decoder can learn; empty outside training."""
    unannotated: Collection[str] = ()
    """The labels that its corpus does not mark, so that such mentions may be missing from it."""
    corpus: str = field(default="", repr=False, compare=False)
    """The name of its corpus; empty outside training."""
    parse: Parse | None = None
    """The parse of the words, if the spec has a parser."""
    tree: Parse | None = None
    """Its gold parse, if it is from a treebank; None outside training."""
    word_ids: Sequence[int] = field(default=(), repr=False, compare=False)
    """The word that owns each piece; set once the encoder has prepared the sentence."""
    document: Document | None = field(default=None, repr=False, compare=False)
    """Where it stands. Its entities are the gold ones in training, and else none."""
    number: int = field(default=0, repr=False, compare=False)
    """Its place among the document's sentences, from 0."""
    offsets: Sequence[Offsets] = field(default=(), repr=False, compare=False)
    """Where each word lies in the document's text; empty if training has changed the words."""

    def before(self) -> Iterator["Sentence"]:
        """The earlier sentences of its document, the nearest first."""
        if self.document:
            for number in reversed(range(self.number)):
                yield sentence_of(self.document, number)

    def after(self) -> Iterator["Sentence"]:
        """The later sentences of its document, the nearest first."""
        if self.document:
            yield from sentences_of(self.document, self.number + 1)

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


def sentences_of(document: Document, start: int = 0) -> Iterator[Sentence]:
    """The sentences of a document that has its words."""
    for number in range(start, len(document.words or ())):
        yield sentence_of(document, number)


def all_sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    """Those of several documents. Equal words share one string, which is quicker to look up."""
    strings: dict[str, str] = {}
    for document in documents:
        for number in range(len(document.words or ())):
            yield sentence_of(document, number, strings)


def sentence_of(document: Document, number: int, strings: dict[str, str] | None = None) -> Sentence:
    assert document.words is not None
    text, offsets = document.text, document.words[number]
    words = [text[start:end] for start, end in offsets]
    if strings is not None:
        words = list(map(strings.setdefault, words, words))
    joined = "".join(words)
    if document.segmented and has_markup(joined):
        words = [plain_word(word) or word for word in words]
    if not joined.isprintable():
        words = list(map(_as_read, words))
    parse = document.parses[number] if document.parses else None
    word_ids = range(len(words))  # as most encoders leave them, which saves a copy
    return Sentence(
        words, parse=parse, word_ids=word_ids, document=document, number=number, offsets=offsets
    )


def _as_read(word: str) -> str:
    """Without the soft hyphens and line-end hyphens that typesetting left in it."""
    # Tokenizers refuse half of a surrogate pair, which JSON can hold.
    return _BREAK.sub("", word).encode(errors="replace").decode()
