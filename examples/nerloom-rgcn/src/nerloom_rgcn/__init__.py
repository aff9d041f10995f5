"""Describes the component without importing torch, so that listing plugins stays quick."""

from pydantic import PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class RGCNOptions(Options):
    """Graph convolution over the dependency tree, gated by each edge's relation and direction."""

    layers: PositiveInt = 2
    """Each reaches one edge further."""


@hookimpl
def nerloom_components() -> list[Component]:
    """The one mixer of this plugin."""
    factory, portable = "nerloom_rgcn.mixer:RGCN", "nerloom_rgcn.portable:Relations"
    return [Component("mixer", "rgcn", factory, RGCNOptions, needs_parse=True, portable=portable)]
