"""The light description of a component: all that listing plugins or checking a spec needs."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from inspect import cleandoc, getsource
from itertools import pairwise
from os.path import exists
from pathlib import Path
from pkgutil import resolve_name
from textwrap import dedent
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from nerloom.contracts.kinds import KINDS

API_VERSION = 1
FILES_ONLY = "files only"
"""Asks a component within these options for its own `named_files`."""


class Options(BaseModel):
    """A component with no options."""

    # Subclasses: the class's docstring is the component's help, and a field's is the option's.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    fixed_by_training: ClassVar[tuple[str, ...]] = ()
    """A stage's options that `--init` may not change, though the weights would keep their shape."""

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> Any:
        # With `use_attribute_docstrings`, every command would parse every plugin's source.
        described = handler(schema)
        properties = handler.resolve_ref_schema(described).get("properties", {})
        for owner in cls.__mro__[: cls.__mro__.index(Options)]:
            for name, docstring in _field_docstrings(owner):
                if name in properties:
                    properties[name].setdefault("description", docstring)
        return described

    def fine_tunes(self) -> bool:
        """Whether a stage with these options trains pretrained weights, and so suits low rates."""
        return False

    def check_paths(self) -> None:
        """Raise `NerloomError` if a path will not do for training. `nerloom check` calls this.

        A validator would not do, as it also runs when a model is loaded, far from those files.
        """

    def named_files(self) -> list[Path]:
        """The files and folders that these options name. Work is redone when one changes.

        By default they are the values, other than defaults, that are paths on this machine.
        """
        values = _leaves(self.model_dump(exclude_defaults=True, context=FILES_ONLY))
        return [Path(v) for v in values if isinstance(v, str | Path) and exists(v)]  # noqa: PTH110


@dataclass(frozen=True)
class Component:
    """What a plugin says of one component, without importing it."""

    kind: str
    name: str
    factory: str | type
    """The class, or `module:Class` to import it only when it is used."""
    options: type[Options] = Options
    _: KW_ONLY
    needs_parse: bool = False
    has_pretrained_layers: bool = False
    """Whether the stage gives `pretrained_layers`, which `training.layer_decay` needs."""
    portable: str | type | None = None
    """The stage's base class without torch, which lets it be exported. Given as `factory` is."""
    extra: str | None = None
    """The extra of the plugin's distribution that installs what the factory imports."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"{self.name!r} has the kind {self.kind!r}, not one of {(*KINDS,)}")
        if not (isinstance(self.options, type) and issubclass(self.options, Options)):
            raise TypeError(f"the options of {self.name!r} must subclass nerloom.api.Options")

    @property
    def help(self) -> str:
        """The docstring of its options."""
        return cleandoc(self.options.__doc__ or "")

    def load(self, *, portable: bool = False) -> Any:
        """Import its class, or its half without torch, if it has one."""
        factory = self.portable if portable else self.factory
        return resolve_name(factory) if isinstance(factory, str) else factory


def _field_docstrings(owner: type) -> Iterator[tuple[str, str]]:
    """There are none if the source is not at hand, as at a prompt."""
    with suppress(OSError, TypeError, SyntaxError):
        [definition] = ast.parse(dedent(getsource(owner))).body
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(docstring))):
                    yield name, cleandoc(docstring)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value
