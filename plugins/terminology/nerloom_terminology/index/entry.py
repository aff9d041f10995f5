"""What a source says of one concept."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

HUMAN = "9606"
FAMILY = "gene family"
"""The kind of such names as RAS and NF-kappaB, which stand for several genes."""


class NameType(IntEnum):
    """How a name relates to a concept, the closest first. Indexes store these numbers."""

    PREFERRED = 0
    SYNONYM = 1
    RELATED = 2
    """Not an exact synonym, or one from another terminology."""
    BROADER = 3
    """The concept is broader than the name."""
    ABBREVIATION = 4
    """A short form that texts nearly always use for this concept."""
    AMBIGUOUS = 5
    """A short form with other meanings too. It links only where the document supports it."""


class Entry(NamedTuple):
    """Names of a concept. Entries with the same id and label add up, and the first describes it."""

    id: str | None
    """None for names that the mixer is to know, though they link to nothing."""
    name: str
    synonyms: Sequence[str] = ()
    label: str = ""
    """The label of the mentions that may link to the concept."""
    group: str = ""
    """The mixer has values for each group of names. It does not see names that are in none."""
    type: NameType = NameType.PREFERRED
    """Of `name`. Synonyms are no closer than `SYNONYM`."""
    taxon: str = ""
    """The organism of a gene or a cell line, as NCBI's number."""
    homologs: str = ""
    """Names the gene's group of orthologs."""
    rare: bool = False
    """Whether the concept yields to others that have the same name."""
    kind: str = ""
    """What the names are, such as "brand". The index keeps it with their letter case."""
