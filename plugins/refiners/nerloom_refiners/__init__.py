"""Refiners: corrections to a whole document, after the network."""

from collections.abc import Iterator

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
    """The minimum score of a mention that is repeated."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    def refiner(name: str, factory: str, options: type[Options]) -> Component:
        return Component("refiner", name, f"{__name__}.{factory}", options)

    yield refiner("abbreviations", "abbreviations:Abbreviations", AbbreviationsOptions)
    yield refiner("repeats", "repeats:Repeats", RepeatsOptions)
