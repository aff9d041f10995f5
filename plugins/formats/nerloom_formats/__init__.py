"""File formats."""

from collections.abc import Iterator
from typing import Literal

from pydantic import PositiveInt

from nerloom.api import Component, Options, Scheme, hookimpl

NERLOOM_API = 1


class TaggedOptions(Options):
    scheme: Scheme | None = None
    """The tag scheme. Unset, any is read and BIO is written."""


class ConllOptions(TaggedOptions):
    """One word to a line with its tag, and a blank line after each sentence."""

    word_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the first that is neither tags nor an index."""
    tag_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the one that holds entity tags."""


class JsonlOptions(Options):
    """One JSON object to a line: text with entities, or tokens with tags or spans."""

    tags: list[str] | None = None
    """The tag that each number stands for, in a file whose tags are numbers."""
    offsets: Literal["characters", "tokens"] | None = None
    """What spans count, in a file whose records have both a text and tokens."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    yield Component("format", "conll", "nerloom_formats.conll:Conll", ConllOptions)
    yield Component("format", "jsonl", "nerloom_formats.jsonl:JsonLines", JsonlOptions)
