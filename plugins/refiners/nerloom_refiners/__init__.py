"""Refiners: corrections to a whole document, after the network."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class AbbreviationsOptions(Options):
    """An abbreviation that the document defines gets its long form's label, wherever it stands."""

    veto: bool = True
    """If no part of the long form is a mention, neither is the abbreviation."""


class RepeatsOptions(Options):
    """A mention found confidently is found again wherever else its document has it."""

    min_score: float = Field(0.8, ge=0, le=1)
    """The score that it needs."""


class NamesOptions(Options):
    """Your own lists add or veto mentions. Each is a file in UTF-8 with one name to a line."""

    add: dict[str, Path] = Field(default={})
    """A file for each label. Its names are added with score 1, where they touch no mention."""
    veto: Path | None = None
    """A file of names that are never mentions."""
    ignore_case: bool = False
    """Match names in any case."""
    override: bool = False
    """Let a listed name replace the mentions that it touches, whatever their label."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    def refiner(name: str, factory: str, options: type[Options]) -> Component:
        return Component("refiner", name, f"{__name__}.{factory}", options)

    yield refiner("abbreviations", "abbreviations:Abbreviations", AbbreviationsOptions)
    yield refiner("repeats", "repeats:Repeats", RepeatsOptions)
    yield refiner("names", "names:Listed", NamesOptions)
