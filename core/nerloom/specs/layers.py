"""A spec before validation: the defaults, what it extends, its own text, then each override."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import getitem
from os import PathLike
from pathlib import Path
from typing import Any

from nerloom.contracts.kinds import KEYS
from nerloom.errors import NerloomError, suggest
from nerloom.shipped import named, shipped
from nerloom.specs import yaml
from nerloom.specs.yaml import Key

SpecLike = str | PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any] | Iterable[str]
"""Values by dotted path, or `path=value` strings as `--set` takes them. A `+` after a path
appends to the list there."""

DEFAULTS = {"segmenter": "rules", "decoder": "softmax", "loggers": ["progress", "metrics"]}
_HERE = Path(__file__).parent


@cache
def builtin_specs() -> dict[str, Path]:
    """The specs that have a name: nerloom's, and those that plugins ship."""
    own = {path.stem: path for path in sorted((_HERE / "builtin").glob("*.yaml"))}
    return named(own, ((path.stem, path, path) for path in shipped("specs/*.yaml")))


@dataclass
class RawSpec:
    """A spec's values, with the place that each came from, and the faults found so far."""

    name: str
    values: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    overridden: set[Key] = field(default_factory=set)
    """The paths that overrides have set."""
    encoders: dict[str, Any] = field(default_factory=dict)
    """For each `training` key of a file or mapping, the encoder that it was written for."""

    @classmethod
    def of(cls, spec: SpecLike, overrides: Overrides = (), folder: Path = Path()) -> "RawSpec":
        """`folder` is where the spec, or what a mapping extends, is looked for."""
        raw: RawSpec = cls.defaults("spec" if isinstance(spec, Mapping) else str(spec))
        if isinstance(spec, Mapping):
            raw._lay(copy.deepcopy(dict(spec)), {}, folder, ())
        else:
            raw._lay_file(_locate(str(spec), folder), ())
        raw.override(overrides)
        return raw

    @classmethod
    def defaults(cls, name: str = "defaults") -> "RawSpec":
        raw = cls(name)
        raw._lay(copy.deepcopy(DEFAULTS), {}, _HERE, ())
        return raw

    def override(self, overrides: Overrides, place: str = "--set") -> None:
        if isinstance(overrides, Mapping):
            settings = copy.deepcopy(list(overrides.items()))
        else:
            settings = [parse_setting(setting, place) for setting in overrides]
        for path, value in settings:
            if path.endswith("+"):
                self._append(path.removesuffix("+").strip(), value, place)
            else:
                self._set(path, value, place)

    def is_overridden(self, key: Key) -> bool:
        """Whether an override has set this path, something within it, or something around it."""
        return any(path[: len(key)] == key[: len(path)] for path in self.overridden)

    def name_at(self, slot: str) -> Any:
        """The name of the component in a slot, such as `mixers.1`, if there is one."""
        return self._at((*_key(slot), "name"))

    def fault(self, key: Key, message: str) -> None:
        """Note a fault, at the place of the nearest value that the user wrote."""
        known = (key[:length] for length in range(len(key), 0, -1))
        place = next((self.places[part] for part in known if part in self.places), self.name)
        self.faults.append(f"{place}: {'.'.join(map(str, key))}: {message}")

    def _at(self, key: Key) -> Any:
        try:
            return reduce(getitem, key, self.values)  # type: ignore[arg-type]
        except (LookupError, TypeError):
            return None

    def _lay_file(self, path: Path, below: tuple[Path, ...]) -> None:
        if path.resolve() in below:
            raise NerloomError(f"{path}: `extends` goes round in a circle.")
        values, places = yaml.read(path, path.stem if path.is_relative_to(_HERE) else str(path))
        self._lay(values, places, path.parent, (*below, path.resolve()))

    def _lay(
        self, values: dict[str, Any], places: dict[Key, str], folder: Path, below: tuple[Path, ...]
    ) -> None:
        if (base := values.pop("extends", None)) is not None:
            try:
                path = _locate(str(base), folder)
            except NerloomError as error:
                place = places.get(("extends",), self.name)
                raise NerloomError(f"{place}: extends: {error}") from None
            self._lay_file(path, below)
        for slot, value in values.items():
            self.values[slot] = _merge(self.values.get(slot), _spell_out((slot,), value))
        self.places.update(places)
        if isinstance(training := values.get("training"), dict):
            self.encoders |= dict.fromkeys(training, copy.deepcopy(self.values.get("encoder")))

    def _append(self, path: str, items: Any, place: str) -> None:
        """A single item stands for a list of one."""
        key, items = _key(path), items if isinstance(items, list) else [items]
        if self._at(key) is None:
            return self._set(path, items, place)
        if not isinstance(held := self._at(key), list):
            self.places[key] = place
            return self.fault(key, "`+=` appends to a list, and this is not one.")
        for item in items:
            held.append(None)
            self._set(f"{path}.{len(held) - 1}", item, place)

    def _set(self, path: str, value: Any, place: str) -> None:
        key = _key(path)
        if key[-1] == "name" and _is_component(key[:-1]):
            key = key[:-1]
        self.places = {k: old for k, old in self.places.items() if k[: len(key)] != key}
        self.places[key] = place
        holder: Any = self.values
        for depth, part in enumerate(key, 1):
            if isinstance(holder, list) and part in range(len(holder)):
                old = holder[int(part)]
            elif isinstance(holder, dict):
                old = holder.get(part)
            else:
                found = (
                    f"numbered 0 to {len(holder) - 1}" if isinstance(holder, list) else "a value"
                )
                parent = ".".join(map(str, key[: depth - 1]))
                return self.fault(
                    key, f"no such place: {parent} is {found if holder else 'empty'}."
                )
            if depth == len(key):
                new = _spell_out(key, value)
                holder[part] = _merge(old, new)
                self.overridden |= {key} if holder[part] is new else {(*key, k) for k in new}
            elif isinstance(old, str) and (isinstance(holder, list) or part == "optimizer"):
                holder[part] = {"name": old}  # a bare name, which now gets options
            elif old is None:
                holder[part] = {}
                self.places[key[:depth]] = place
            holder = holder[part]


def parse_setting(setting: str, flag: str) -> tuple[str, Any]:
    """The two sides of `key=value`, with the value read as YAML."""
    key, equals, value = setting.partition("=")
    if not (key and equals):
        raise NerloomError(f"{flag} {setting}: write it as KEY=VALUE.")
    return key.strip(), yaml.parse(value, f"{flag} {key}")[0]


def _key(path: str) -> Key:
    return tuple(int(part) if part.isdecimal() else part for part in path.split("."))


def _locate(spec: str, folder: Path) -> Path:
    builtin = builtin_specs()
    if spec in builtin:
        return builtin[spec]
    if (folder / spec).is_file():
        return folder / spec
    raise NerloomError(f"{spec!r} is neither a file nor a built-in spec. {suggest(spec, builtin)}")


def _is_component(key: Key) -> bool:
    return bool(key) and key[0] in KEYS and len(key) == (2 if _holds_list(key[0]) else 1)


def _holds_list(key: str | int) -> bool:
    return isinstance(key, str) and key in KEYS and KEYS[key].number == "list"


def _spell_out(key: Key, value: Any) -> Any:
    """Turn each bare name into `{name: ...}`."""
    if len(key) == 1 and _holds_list(key[0]) and isinstance(value, list):
        return [_spell_out((*key, index), item) for index, item in enumerate(value)]
    if _is_component(key) and isinstance(value, str | dict):
        # A copy, so that overriding one use of a YAML alias leaves the others alone.
        return {"name": value} if isinstance(value, str) else dict(value)
    return value


def _merge(old: Any, new: Any) -> Any:
    """Mappings merge key by key, unless they name different components. All else is replaced."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    if new.get("name", old.get("name")) != old.get("name", new.get("name")):
        return new
    return old | new
