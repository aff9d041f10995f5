"""Values in line-based files, which have no way to escape a tab or a line end."""

import re

from nerloom.api import Target

CONCEPT = "concept"
"""The key in an entity's `extra` of its id in a terminology, which several formats can hold."""
CONCEPT_NAME = "concept_name"
CONCEPT_SCORE = "concept_score"

_SCORE = re.compile(rf"{CONCEPT_SCORE}=([0-9]+(?:\.[0-9]+)?(?:e-?[0-9]{{1,2}})?)")
_BREAKS = re.compile(r"[\t\r\n]")


def flat(value: str) -> str:
    return _BREAKS.sub(" ", value)


def concept_score(value: str) -> float | None:
    """The number in `concept_score=0.9`, which is how a format with no place for it spells it."""
    found = _SCORE.fullmatch(value.strip())
    return float(found[1]) if found else None


def field(value: str, target: Target, forbidden: str = "") -> str:
    """A value fit for one column, with any change to it counted."""
    fit = flat(value).strip(" ").translate(dict.fromkeys(map(ord, forbidden), "_")) or "_"
    target.losses["separators inside words, labels or ids"] += fit != value
    return fit
