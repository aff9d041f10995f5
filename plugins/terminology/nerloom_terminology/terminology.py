"""The indexes that a component's `sources` stand for."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nerloom.api import NerloomError, suggest
from nerloom_terminology import BUNDLED
from nerloom_terminology.index import store
from nerloom_terminology.index.index import Index

Sources = Mapping[str, Sequence[Path]]
Served = list[tuple[Index, list[str]]]
"""Each index with the labels that it serves, the user's own first."""

VARIANT = "Variant"
"""This label's ids come from the mention's spelling, and need no index."""


def files_of(sources: Sources) -> dict[str, list[Path]]:
    """The user's own files, by label."""
    files = {label: [p for p in paths if p != BUNDLED] for label, paths in sources.items()}
    return {label: paths for label, paths in files.items() if paths}


def indexes_of(sources: Sources) -> Served:
    """No sources at all stand for the bundled terminology."""
    indexes = []
    if files := files_of(sources):
        indexes.append((store.compiled(files), list(files)))
    if not sources:
        indexes.append((store.bundled(), store.bundled().labels))
    elif labels := [label for label, paths in sources.items() if BUNDLED in paths]:
        for label in labels:
            if label not in store.bundled().labels:
                hint = suggest(label, store.bundled().labels)
                raise NerloomError(f"the bundled terminology has no label {label!r}. {hint}")
        indexes.append((store.bundled(), labels))
    return indexes
