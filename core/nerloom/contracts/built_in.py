"""The built-in components by name, for a plugin that builds on one."""

from importlib.metadata import distribution

from nerloom.contracts.component import Component
from nerloom.errors import NerloomError, suggest


def built_in(kind: str, name: str) -> Component:
    """One of nerloom's own components. Subclass its `options`, and the class that it `load`s."""
    # Not through a Registry, which would load the very plugin that is asking.
    points = distribution("nerloom").entry_points.select(group="nerloom")
    offered = [component for point in points for component in point.load().nerloom_components()]
    named = {component.name: component for component in offered if component.kind == kind}
    if name not in named:
        raise NerloomError(f"no built-in {kind} {name!r}. {suggest(name, named)}")
    return named[name]
