"""Values in line-based files, which have no way to escape a tab or a line end."""

import re

from nerloom.api import Target

_BREAKS = re.compile(r"[\t\r\n]")


def flat(value: str) -> str:
    return _BREAKS.sub(" ", value)


def field(value: str, target: Target, forbidden: str = "") -> str:
    """A value fit for one column, with any change to it counted."""
    fit = flat(value).strip(" ").translate(dict.fromkeys(map(ord, forbidden), "_")) or "_"
    target.losses["separators inside words, labels or ids"] += fit != value
    return fit
