"""The syntax of one sentence."""

from collections.abc import Sequence
from typing import NamedTuple

NEXT = "next"
"""The relation from a piece to the one before it in the same word."""


class Parse(NamedTuple):
    """A part of speech, a head and a relation for each position. A root is its own head."""

    pos: Sequence[str]
    heads: Sequence[int]
    relations: Sequence[str]
