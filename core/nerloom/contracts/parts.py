"""The contracts of the components that need no torch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerloom.documents.document import Document
from nerloom.documents.entity import Offsets
from nerloom.documents.parse import Parse
from nerloom.documents.sentence import Sentence


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What the core tells a component as it builds it."""

    width: int = 0
    """The width of the states that a mixer or decoder receives."""
    labels: Sequence[str] = ()
    fitted: Any = None
    """What the component's `fit` returned."""
    folder: Path | None = None
    """Where `save` wrote, when a saved model is loaded; None for a new model."""
    device: str = "auto"
    """For a part that runs a model of its own: `auto`, `cpu`, `mps`, `cuda` or `cuda:N`."""


class Part(ABC):  # noqa: B024 (each kind adds its own abstract methods)
    """The life cycle that every component shares: check, fit, build, save."""

    def __init__(self, options: Any, setup: Setup) -> None:
        super().__init__()
        self.options = options

    @classmethod  # noqa: B027 (optional)
    def check(cls, options: Any) -> None:
        """Raise `NerloomError` if something it needs is missing, before any long work begins."""

    @classmethod
    def fit(cls, options: Any, sentences: Sequence[Sentence]) -> Any:
        """Learn JSON values, such as a vocabulary, from the training data. The core stores them."""
        return None

    def save(self, folder: Path) -> None:  # noqa: B027 (optional)
        """Write any files of the component's own. The core stores weights and fitted values."""


class Segmenter(Part):
    """Splits raw text. It is fitted on the training sentences that came ready-split, if any."""

    @abstractmethod
    def segment(self, text: str) -> Sequence[Sequence[Offsets]]:
        """The words of each sentence, in order. Neither a word nor a sentence is empty."""


class Parser(Part):
    """Gives words their parts of speech and their dependency tree."""

    version: str = ""
    """Names the parser's model. Loading a model trained with another gives a warning."""
    cache_key: str | None = None
    """Set it to have parses cached on disk. It must change whenever the parser's model does."""

    @abstractmethod
    def parse(self, sentences: Sequence[Sequence[str]]) -> Sequence[Parse]:
        """One parse for each sentence, over exactly the words given."""


class Refiner(Part):
    """Corrects the mentions of a whole document, after the network."""

    added_labels: Sequence[str] = ()
    """The labels that it gives mentions itself, which the model may not have."""

    @abstractmethod
    def refine(self, document: Document) -> Document:
        """A tagged document with better entities, and the same text."""


class Linker(Part):
    """Gives mentions their concepts. In `fit`, each sentence's document has the gold ones."""

    @abstractmethod
    def link(self, document: Document) -> Document:
        """The same mentions in the same order, each `linked_to` its concepts or to none."""


class Logger(Part):
    """Observes training through methods marked `@hookimpl`, on the main process only."""


def shared_folder(folder: Path) -> Path:
    """Beside a component's own folder, the one for files that several of a model's parts use."""
    return folder.parent / "shared"
