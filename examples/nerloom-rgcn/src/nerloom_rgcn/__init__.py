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
    return [Component("mixer", "rgcn", "nerloom_rgcn.mixer:RGCN", RGCNOptions, needs_parse=True)]
