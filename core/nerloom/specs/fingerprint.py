"""All that decides a result, so that work is reused only while none of it has changed."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nerloom.specs.spec import Choice

Fingerprint = dict[str, Any]


def fingerprint(
    choices: Iterable[Choice], saved: Collection[str] = (), **settings: Any
) -> Fingerprint:
    """The settings, with the components' plugin versions and the files that their options name.

    nerloom's own version is left out, so that an upgrade alone redoes nothing. So are the files
    of the slots that are `saved` in a model, which no longer reads them.
    """
    plugins, files = {}, {}
    for choice in (inner for outer in choices for inner in outer.with_inner()):
        if choice.entry.distribution not in (None, "nerloom"):
            plugins[choice.entry.origin] = version(choice.entry.origin)
        for path in () if choice.slot in saved else choice.options.named_files():
            files[str(path)] = content_hash([path])
    return json.loads(json.dumps(settings | {"plugins": plugins, "files": files}, default=str))


def content_hash(paths: Iterable[Path]) -> str:
    """Of files, and of the visible files in folders, wherever they are and whatever their dates."""
    hashes = []
    for path in paths:
        if path.is_dir():
            inside = sorted(path.glob("[!.]*"))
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
