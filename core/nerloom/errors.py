"""How nerloom speaks of trouble: one exception, one logger."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec

log = logging.getLogger("nerloom")

FULL_INSTALL = (
    "The small install tags with bundled models and exports, and has no torch or transformers. "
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


def how_to_install(extra: str, distribution: str = "nerloom") -> str:
    """The sentence that tells a user how to install an extra."""
    if distribution != "nerloom":
        return f'Run `pip install "{distribution}[{extra}]"`.'
    # nerloom is not on PyPI, and an extra should not bring torch into the small install.
    folder = "." if find_spec("torch") else "./small"
    return f'Run `pip install "{folder}[{extra}]"` in a clone of nerloom.'


def suggest(name: object, valid: Iterable[str]) -> str:
    """The nearest valid name, if one is near, and then all of them."""
    names = sorted(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Valid: {', '.join(names) or 'none'}."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
