"""The contract for taking models from another library, and handing them back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar


@dataclass(frozen=True, kw_only=True)
class ForeignModel:
    """Another library's model, in nerloom's terms."""

    spec: Mapping[str, Any]
    labels: Sequence[str]
    fill: Callable[[Sequence[Any]], None]
    """Gives its weights to the encoder, mixers and decoder that were built from `spec`."""


class Converter(ABC):
    """Each method raises `NerloomError` for a model that would not tag as it did before."""

    files: ClassVar[tuple[str, ...]]
    """All that `write` leaves in its folder."""

    @abstractmethod
    def read(self, source: str, revision: str | None, tags: Sequence[str] | None) -> ForeignModel:
        """The model with this name or path. `tags` replace its own names for its outputs."""

    @abstractmethod
    def check(self, spec: Mapping[str, Any]) -> None:
        """Say why a model with this spec cannot be written, before it is loaded."""

    @abstractmethod
    def write(self, stages: Sequence[Any], folder: Path) -> None:
        """Save the encoder, mixers and decoder as the library's model."""
