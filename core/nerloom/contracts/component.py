"""The light description of a component: all that listing plugins or checking a spec needs."""

from dataclasses import KW_ONLY, dataclass
from inspect import cleandoc
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

API_VERSION = 1

Kind = Literal["format", "segmenter", "parser", "encoder", "mixer", "decoder", "refiner", "logger"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Options(BaseModel):
    """A component with no options."""

    # Subclasses: the class's docstring is the component's help, and a field's is the option's.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


@dataclass(frozen=True)
class Component:
    kind: Kind
    name: str
    factory: str | type
    """The class, or `module:Class` to import it only when it is used."""
    options: type[Options] = Options
    _: KW_ONLY
    needs_parse: bool = False
    portable: str | type | None = None
    """The stage's base class without torch, which lets it be exported. Given as `factory` is."""
    extra: str | None = None
    """The extra of the plugin's distribution that installs what the factory imports."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"{self.name!r} has the kind {self.kind!r}, not one of {KINDS}")
        if not (isinstance(self.options, type) and issubclass(self.options, Options)):
            raise TypeError(f"the options of {self.name!r} must subclass nerloom.api.Options")

    @property
    def help(self) -> str:
        return cleandoc(self.options.__doc__ or "")
