"""Checks that a component keeps the contract of its kind, for a plugin's own tests."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nerloom.registry import Registry
from nerloom.testing import formats, parts, portability, stages
from nerloom.testing.resuming import resuming
from nerloom.testing.subject import Subject

__all__ = ["check_component"]

_WHOLE_MODEL = {"saving": parts.saving, "hashing": portability.hashing, "extremes": parts.extremes}
_STAGE = {
    "shapes": stages.shapes,
    "masks": stages.masks,
    "gradients": stages.gradients,
    "batching": stages.batching,
    "learning": stages.learning,
    **_WHOLE_MODEL,
    "export": portability.exporting,
}
_CHECKS = {
    "encoder": {name: check for name, check in _STAGE.items() if name != "masks"},
    "mixer": _STAGE,
    "decoder": _STAGE,
    "head": _STAGE,
    "segmenter": {"shapes": parts.segments, **_WHOLE_MODEL},
    "parser": {"batching": parts.parses, **_WHOLE_MODEL},
    "refiner": {"shapes": parts.refinements, **_WHOLE_MODEL},
    "linker": {"shapes": parts.links, **_WHOLE_MODEL},
    "qualifier": {"shapes": parts.qualifications, **_WHOLE_MODEL},
    "callback": {"saving": parts.saving, "resuming": resuming},
    "logger": {"observing": parts.observing},
    "format": {"reading": formats.reading, "writing": formats.writing},
}


def check_component(
    kind: str,
    name: str,
    options: Mapping[str, Any] | None = None,
    *,
    training: Mapping[str, Any] | None = None,
    sample: str | PathLike[str] | None = None,
    registry: Registry | None = None,
    export: bool = True,
) -> None:
    """Run every check for the kind, and raise AssertionError naming each one that fails.

    `training` overrides how the tiny corpus is learned. `sample` is a file for a format to read.
    `export=False` is for a stage that is not meant to be exported.
    """
    failures: dict[str, Exception] = {}
    with TemporaryDirectory() as folder:
        subject = Subject(
            kind, name, options or {}, training or {}, sample, registry or Registry(), Path(folder)
        )
        for title, check in _CHECKS[kind].items():
            if title == "export" and not export:
                continue
            try:
                check(subject)
            except Exception as error:
                failures[title] = error
    if failures:
        lines = (f"{title}: {_described(error)}" for title, error in failures.items())
        message = "\n  ".join([f"the {kind} {name!r} fails these checks:", *lines])
        raise AssertionError(message) from next(iter(failures.values()))


def _described(error: Exception) -> str:
    message = str(error) if isinstance(error, AssertionError) else repr(error)
    return " ".join([message, *getattr(error, "__notes__", ())])
