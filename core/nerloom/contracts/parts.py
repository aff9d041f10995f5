"""The contracts of the components that need no torch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document, join_words
from nerloom.documents.entity import UNTYPED, Entity, Offsets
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
    overridden: Collection[str] = ()
    """The options that the user has set for a saved model. Files that they name are read anew."""
    device: str = "cpu"
    """For a part that runs a model of its own: `cpu`, `mps`, `cuda` or `cuda:N`."""


class PipelineStep(ABC):
    """One step of a model. It takes documents, and gives them back with more on them."""

    added_labels: Sequence[str] = ()
    """The labels of the mentions that it adds."""
    added_attributes: Sequence[str] = ()
    """The attributes that it gives mentions."""

    @abstractmethod
    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """One document for each that is given, in order."""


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

    @classmethod
    def refit(cls, options: Any, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        """In place of `fit` for a saved model, given what its component had fitted.

        There are sentences when it is fine-tuned, and none when it is saved with new options.
        """
        return cls.fit(options, sentences) if sentences else fitted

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


class Refiner(Part, PipelineStep):
    """Corrects the mentions of a whole document, after the network."""

    @abstractmethod
    def refine(self, document: Document) -> Document:
        """A tagged document with better entities, and the same text."""

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [_with_words_of(document, self.refine(document)) for document in documents]


class Linker(Part, PipelineStep):
    """Gives mentions their concepts. In `fit`, each sentence's document has the gold ones."""

    labels: Collection[str] | None = None
    """The labels that it can link; None for the model's. `nerloom link` leaves others alone."""

    @abstractmethod
    def link(self, document: Document) -> Document:
        """The same mentions in the same order, each `linked_to` its concepts or to none."""

    def candidates(self, term: str, label: str | None = None) -> list[Concept]:
        """What a term may mean outside any document, best first. By default, what `link` gives."""
        text, words = join_words([term.split()])
        labels = [label] if label else self.labels or [UNTYPED]
        alone = (Document("", text, [Entity(0, len(text), each)], words=words) for each in labels)
        return [concept for d in alone for concept in self.link(d).entities[0].concepts]

    def concept(self, id: str, label: str) -> Concept | None:
        """What its terminology knows of an id that a vocabulary gives, such as its name."""
        return None

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return list(map(self._linked, documents))

    def _linked(self, document: Document) -> Document:
        """A mention that has concepts already keeps them."""
        linked = self.link(document)
        if any(entity.concepts for entity in document.entities):
            pairs = zip(document.entities, linked.entities, strict=True)
            linked = replace(linked, entities=[old if old.concepts else new for old, new in pairs])
        return _with_words_of(document, linked)


class Vocabulary(Refiner):
    """A refiner of the user's own names. It runs after the linker, and so changes no other id."""

    @abstractmethod
    def follow(self, linker: Linker) -> None:
        """Take the model's linker, if it has one, for the mentions that the vocabulary adds."""

    @abstractmethod
    def link(self, document: Document) -> Document:
        """The same mentions, with its concepts for those that it names."""

    @abstractmethod
    def candidates(self, term: str, label: str | None = None) -> list[Concept]:
        """The concepts that it gives a term, best first."""


class Qualifier(Part, PipelineStep):
    """Gives mentions attributes, such as `negated`, and lists them in `added_attributes`."""

    @abstractmethod
    def qualify(self, document: Document) -> Document:
        """The same mentions in the same order, some `with_attributes`. The document has words."""

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [_with_words_of(document, self.qualify(document)) for document in documents]


class Logger(Part):
    """Observes training through methods marked `@hookimpl`, on the main process only."""


def _with_words_of(before: Document, after: Document) -> Document:
    """A component may build a new document, which must not cost it the words or the details."""
    if after.words is before.words:
        return after
    return replace(before, id=after.id, text=after.text, entities=after.entities, extra=after.extra)
