"""Finds installed plugins, and the components in them."""

from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import Any, NamedTuple

import pluggy

from nerloom import collector
from nerloom.contracts import hooks
from nerloom.contracts.component import API_VERSION, Component
from nerloom.contracts.converter import Converter
from nerloom.contracts.kinds import KINDS
from nerloom.errors import FULL_INSTALL, NerloomError, how_to_install, log, suggest


class Entry(NamedTuple):
    component: Component
    distribution: str | None
    """None for a component added from a script."""

    @property
    def origin(self) -> str:
        return self.distribution or "a script"

    def load(self, *, portable: bool = False) -> Any:
        """Import the component's class, or its half that needs no torch."""
        component = self.component
        try:
            return component.load(portable=portable)
        except Exception as error:
            message = f"the {component.kind} {component.name!r} of {self.origin} cannot be loaded"
            fix = ""
            if component.extra and isinstance(error, ImportError):
                fix = f" {how_to_install(component.extra, self.origin)}"
            elif isinstance(error, ModuleNotFoundError) and not find_spec("torch"):
                fix = f" {FULL_INSTALL}"
            raise NerloomError(f"{message}: {error}.{fix}") from error


class Observers:
    """Each has a manager of its own, so that one that fails costs neither the run nor the rest."""

    def __init__(self, plugins: Iterable[object]) -> None:
        self._hooks = [(plugin, _manager([plugin]).hook) for plugin in plugins]

    def tell(self, hook: str, **event: object) -> None:
        for plugin, relay in self._hooks[::-1]:
            try:
                getattr(relay, hook)(**event)
            except Exception as error:
                name = getattr(plugin, "__name__", type(plugin).__name__)
                log.warning(f"the logger {name} failed, and logs no more: {error!r}")
                self._hooks.remove((plugin, relay))


class Registry:
    """The components of every installed plugin, and any that a script adds."""

    @collector.paused()
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._plugins: list[object] = []
        # pluggy's own loader stops at the first broken plugin and skips repeated names.
        for point in entry_points(group="nerloom"):
            distribution = point.dist.name if point.dist else point.name
            try:
                self._install(point, distribution)
            except (Exception, SystemExit) as error:
                log.warning(
                    f"the plugin {point.name!r} of {distribution} was left out: "
                    f"{type(error).__name__}: {error}"
                )

    def add(self, component: Component) -> None:
        """Register a component without a package. Adding it again, as notebooks do, replaces it."""
        self._entries = [
            entry
            for entry in self._entries
            if entry.distribution or entry not in self._named(component.kind, component.name)
        ]
        self._entries.append(Entry(component, None))

    def entries(self, kind: str | None = None) -> list[Entry]:
        """Every component, or those of one kind, in the order of the pipeline."""
        entries = [entry for entry in self._entries if kind in (None, entry.component.kind)]
        order = list(KINDS)
        return sorted(entries, key=lambda e: (order.index(e.component.kind), e.component.name))

    def _named(self, kind: str, name: object) -> list[Entry]:
        return [entry for entry in self.entries(kind) if entry.component.name == name]

    def find(self, kind: str, name: object) -> Entry:
        """The one component of this kind and name."""
        found = self._named(kind, name)
        if not found:
            names = {entry.component.name for entry in self.entries(kind)}
            raise NerloomError(f"unknown {kind} {name!r}. {suggest(name, names)}")
        if len(found) > 1:
            origins = " and ".join(sorted(entry.origin for entry in found))
            raise NerloomError(f"{origins} both offer the {kind} {name!r}. Remove or rename one.")
        return found[0]

    def converter(self, library: str) -> Converter:
        """The one converter for this library's models."""
        offers = _manager(self._plugins).hook.nerloom_converters()
        found = [offer[library] for offer in offers if library in offer]
        if not found:
            names = {name for offer in offers for name in offer}
            raise NerloomError(f"no converter for {library!r}. {suggest(library, names)}")
        if len(found) > 1:
            raise NerloomError(f"several plugins offer a converter for {library!r}. Keep one.")
        return found[0]

    def observers(self, loggers: Iterable[object]) -> Observers:
        """The training hooks of one run: every plugin's, and these loggers'."""
        try:
            return Observers([*self._plugins, *loggers])
        except pluggy.PluginValidationError as error:
            raise NerloomError(f"the logger {type(error.plugin).__name__}: {error}") from error

    def _install(self, point: EntryPoint, distribution: str) -> None:
        plugin = point.load()
        wanted = getattr(plugin, "NERLOOM_API", API_VERSION)
        if wanted != API_VERSION:
            raise NerloomError(
                f"it needs plugin API version {wanted}, and this nerloom has version {API_VERSION}"
            )
        manager = _manager([plugin])
        if not manager.get_hookcallers(plugin):
            raise NerloomError("it has no function marked @hookimpl")
        components = [c for offered in manager.hook.nerloom_components() for c in offered]
        if not all(isinstance(component, Component) for component in components):
            raise NerloomError("nerloom_components must give Component objects")
        self._entries += [Entry(component, distribution) for component in components]
        if plugin not in self._plugins:
            self._plugins.append(plugin)


def _manager(plugins: Iterable[object]) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("nerloom")
    manager.add_hookspecs(hooks)
    known = list(vars(manager.hook))
    for plugin in plugins:
        manager.register(plugin)
        for caller in manager.get_hookcallers(plugin) or ():
            if not caller.has_spec():
                message = f"unknown hook {caller.name!r}. {suggest(caller.name, known)}"
                raise pluggy.PluginValidationError(plugin, message)
    return manager
