"""The files that plugins ship beside their module: specs, and lists of corpora."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from nerloom.errors import log

T = TypeVar("T")


def shipped(pattern: str) -> Iterator[Path]:
    """The files that match in each installed plugin's package."""
    folders: list[str] = []
    for point in entry_points(group="nerloom"):
        with suppress(Exception, SystemExit):  # the registry names a broken plugin
            module = find_spec(point.module)
            package = find_spec(module.parent) if module and module.parent else None
            folders += (package and package.submodule_search_locations) or ()
    for folder in sorted(set(folders)):
        yield from sorted(Path(folder).glob(pattern))


def named(own: dict[str, T], offers: Iterable[tuple[str, Path, T]]) -> dict[str, T]:
    """nerloom's own, with the plugins' whose names are theirs alone."""
    by_name: dict[str, dict[Path, T]] = {}
    for name, path, value in offers:
        by_name.setdefault(name, {})[path] = value
    known = dict(own)
    for name, values in by_name.items():
        if name in own or len(values) > 1:
            places = " and ".join(map(str, values))
            log.warning(f"{name!r} of {places} was left out, as that name is given twice.")
        else:
            (known[name],) = values.values()
    return known
