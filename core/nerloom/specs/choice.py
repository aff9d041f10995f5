"""A component with its options, as a spec chose it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import SerializationInfo
from pydantic_core import CoreSchema, core_schema

from nerloom.contracts.component import FILES_ONLY, Options
from nerloom.contracts.kinds import KINDS
from nerloom.contracts.parts import Setup
from nerloom.errors import NerloomError
from nerloom.registry import Entry


@dataclass(frozen=True)
class Choice:
    """A component with its options, in one slot of a spec.

    An option of the type `Annotated[Choice, KIND]`, or with a list or a list of lists of them,
    holds other components. A spec writes them, and `check` validates them, as any of that kind.
    """

    slot: str
    """Its path in the spec, such as `encoder` or `mixers.1`."""
    entry: Entry
    options: Options
    overridden: frozenset[str] = field(default=frozenset(), compare=False)
    """The options that an override, such as `--set`, has given."""

    @property
    def kind(self) -> str:
        """That of its component, such as `encoder`."""
        return self.entry.component.kind

    @property
    def fine_tunes(self) -> bool:
        """Whether it, or a component within it, trains pretrained weights."""
        return any(choice.options.fine_tunes() for choice in self.with_inner())

    def load(self) -> Any:
        """Import its class."""
        return self.entry.load()

    def build(self, setup: Setup | None = None, *, portable: bool = False) -> Any:
        """Make the component, or only its half without torch."""
        factory = self.entry.load(portable=portable)
        if factory is None:
            from nerloom.contracts.portable import Portable as factory  # NumPy is slow to import
        return factory(self.options, setup or Setup())

    def check_paths(self) -> None:
        """Those of its options, and of every component within them."""
        for choice in self.with_inner():
            try:
                choice.options.check_paths()
            except NerloomError as error:
                raise NerloomError(f"{choice.slot}: {error}") from None

    def with_inner(self) -> Iterator["Choice"]:
        """Itself, and every component within its options."""
        yield self
        for option in inner_kinds(type(self.options)):
            for choice in _flat(getattr(self.options, option)):
                yield from choice.with_inner()

    def as_dict(self, *, exclude_defaults: bool = False) -> dict[str, Any]:
        """As a spec would write it."""
        options = self.options.model_dump(mode="json", exclude_defaults=exclude_defaults)
        return {"name": self.entry.component.name, **options}

    def _dump(self, info: SerializationInfo) -> Any:
        if info.context == FILES_ONLY:
            return self.options.named_files()
        return self.as_dict(exclude_defaults=info.exclude_defaults)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        dump = core_schema.plain_serializer_function_ser_schema(cls._dump, info_arg=True)
        return core_schema.is_instance_schema(cls, serialization=dump)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"format": "component"}


def _flat(held: Any) -> list[Choice]:
    return [choice for item in held for choice in _flat(item)] if isinstance(held, list) else [held]


def inner_kinds(options: type[Options]) -> dict[str, str]:
    """The options that hold components, each with their kind."""
    return {
        name: note
        for name, option in options.model_fields.items()
        if option.annotation in (Choice, list[Choice], list[list[Choice]])
        for note in option.metadata
        if isinstance(note, str) and note in KINDS
    }
