from pydantic import NonNegativeFloat

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class RDropOptions(Options):
    """Learns each batch under two dropout masks, and pulls the two predictions together."""

    alpha: NonNegativeFloat = 1
    """The weight of their KL divergence."""


@hookimpl
def nerloom_components() -> list[Component]:
    return [Component("callback", "rdrop", "nerloom_rdrop.callback:RDrop", RDropOptions)]
