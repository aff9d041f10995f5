"""Decoders, from word states to spans, and refiners of whole documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class TaggerOptions(Options):
    scheme: Literal["bio", "bioes"] = "bio"
    """The tags that spans are learned as."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Before the linear layer."""


class SoftmaxOptions(TaggerOptions):
    """Tags each word on its own. A span's score is the product of its tags' probabilities."""


class CRFOptions(TaggerOptions):
    """A linear-chain CRF. A span's score is the marginal probability of exactly that span."""

    constrained: bool = True
    """Forbid the tag sequences that the scheme does not allow, in training and decoding."""


class SpanOptions(Options):
    """Classifies every span up to a width, so it finds nested mentions too."""

    max_width: PositiveInt = 16
    """In words. Time and memory grow with it, and linearly with a sentence's length."""
    hidden: PositiveInt = 128
    """The width in which a span's first and last word meet."""
    nested: bool = True
    """Whether a mention may lie inside another. Two never cross."""
    threshold: float = Field(0.5, gt=0, lt=1)
    """The probability that a span's label must exceed."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """On the words' states."""


class AbbreviationsOptions(Options):
    """An abbreviation that the document defines gets its long form's label, wherever it stands."""

    veto: bool = True
    """If no part of the long form is a mention, neither is the abbreviation."""


class RepeatsOptions(Options):
    """A mention found confidently is found again wherever else its document has it."""

    min_score: float = Field(0.8, ge=0, le=1)
    """The score that it needs."""


class NamesOptions(Options):
    """Your own lists add or veto mentions. Each is a file in UTF-8 with one name to a line."""

    add: dict[str, Path] = Field(default={})
    """A file for each label. Its names are added with score 1, where they touch no mention."""
    veto: Path | None = None
    """A file of names that are never mentions."""
    ignore_case: bool = False
    """Match names in any case."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    home = f"{__name__}."

    def decoder(name: str, factory: str, options: type[Options], portable: str) -> Component:
        return Component("decoder", name, home + factory, options, portable=home + portable)

    def refiner(name: str, factory: str, options: type[Options]) -> Component:
        return Component("refiner", name, home + factory, options)

    yield decoder("softmax", "softmax:Softmax", SoftmaxOptions, "tags:LikeliestTags")
    yield decoder("crf", "crf:CRF", CRFOptions, "tags:LikeliestPath")
    yield decoder("span", "span:Biaffine", SpanOptions, "spans:Spans")
    yield refiner("abbreviations", "abbreviations:Abbreviations", AbbreviationsOptions)
    yield refiner("repeats", "repeats:Repeats", RepeatsOptions)
    yield refiner("names", "names:Listed", NamesOptions)
