"""All that uses a terminology."""

from nerloom.api import Component, hookimpl

NERLOOM_API = 1


@hookimpl
def nerloom_components() -> list[Component]:
    return []
