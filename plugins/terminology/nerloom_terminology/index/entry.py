"""What a source says of one concept."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class Standing(IntEnum):
    """How a name stands to a concept, the closest first."""

    PREFERRED = 0
    SYNONYM = 1
    RELATED = 2
    """Not an exact synonym, or one by way of another terminology."""
    BROADER = 3
    """The name is of something narrower than the concept."""


class Entry(NamedTuple):
    """Names of a concept. Entries with the same id and label add up, under the first's name."""

    id: str | None
    """None for names that the mixer is to know, though they link to nothing."""
    name: str
    synonyms: Sequence[str] = ()
    label: str = ""
    """The label of the mentions that may link to it."""
    group: str = ""
    """The mixer has values for each group of names. It does not see names that are in none."""
    standing: Standing = Standing.PREFERRED
    """Of its name. Synonyms stand no closer than `SYNONYM`."""
