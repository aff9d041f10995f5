"""All that decides a result, so that work is reused only while none of it has changed."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import import_module
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from nerloom.specs.spec import Choice

Fingerprint = dict[str, Any]


def fingerprint(
    choices: Iterable[Choice], saved: Collection[str] = (), **settings: Any
) -> Fingerprint:
    """The settings, with the components' plugins and the files that their options name.

    nerloom's own version is left out, so that an upgrade alone redoes nothing. So are the files
    of the slots that are `saved` in a model, which no longer reads them.
    """
    plugins, files = set(), {}
    for choice in (inner for outer in choices for inner in outer.with_inner()):
        if choice.entry.distribution not in (None, "nerloom"):
            plugins.add(choice.entry.origin)
        for path in () if choice.slot in saved else choice.options.named_files():
            files[str(path)] = content_hash([path])
    settings |= {"plugins": {name: version(name) for name in plugins}, "files": files}
    if plugins:  # one installed with `pip install -e` changes without a new version
        settings["sources"] = {name: content_hash(_sources(name)) for name in plugins}
    return json.loads(json.dumps(settings, default=str))


def _sources(plugin: str) -> Iterator[Path]:
    """The packages or modules that a distribution's entry points are in."""
    points = distribution(plugin).entry_points.select(group="nerloom")
    for name in sorted({point.module.partition(".")[0] for point in points}):
        module = import_module(name)
        yield from map(Path, getattr(module, "__path__", [module.__file__ or ""]))


def content_hash(paths: Iterable[Path]) -> str:
    """Of files, and of the visible files in folders, wherever they are and whatever their dates."""
    hashes = []
    for path in paths:
        if path.is_dir():
            inside = sorted(set(path.glob("[!.]*")) - {path / "__pycache__"})
            hashes.append([[file.name for file in inside], content_hash(inside)])
        elif path.is_file():
            with path.open("rb") as file:
                hashes.append([hashlib.file_digest(file, "sha256").hexdigest()])
    return digest(hashes)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def changes(before: Fingerprint, now: Fingerprint) -> list[str]:
    """The dotted paths that differ. A part that an earlier release did not record is trusted."""
    return [path for key in before for path in _differences(before[key], now.get(key), key)]


def _differences(before: Any, now: Any, path: str) -> list[str]:
    if not (isinstance(before, Mapping) and isinstance(now, Mapping)):
        return [] if before == now else [path]
    return [
        difference
        for key in {**before, **now}
        for difference in _differences(before.get(key), now.get(key), f"{path}.{key}")
    ]
