"""How nerloom speaks of trouble: one exception, one logger."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

log = logging.getLogger("nerloom")

FULL_INSTALL = (
    "The small install tags with bundled models and exports, and leaves out torch and its kin. "
    "For all else, run `pip install .` in a clone of nerloom."
)


class NerloomError(Exception):
    """An error that the user can fix. The message names the place and the fix."""


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise NerloomError(f"this needs {error.name}, which is missing. {FULL_INSTALL}") from error


def suggest(name: object, valid: Iterable[str]) -> str:
    """The nearest valid name, if one is near, and then all of them."""
    names = sorted(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Valid: {', '.join(names) or 'none'}."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
