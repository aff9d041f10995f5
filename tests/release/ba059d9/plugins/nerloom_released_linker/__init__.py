"""Describes the component. Heavy imports belong in `linker.py`, so that listing stays quick."""

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class ReleasedLinkerOptions(Options):
    """Gives a mention the id that its text had in the training data."""

    ignore_case: bool = True
    """Match the text in any case."""


@hookimpl
def nerloom_components() -> list[Component]:
    factory = "nerloom_released_linker.linker:ReleasedLinker"
    return [Component("linker", "released-linker", factory, ReleasedLinkerOptions)]
