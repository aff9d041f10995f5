"""A trained model: documents in, tagged documents out."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from nerloom.contracts.parts import PipelineStep
from nerloom.data.frames import from_pandas, is_missing
from nerloom.data.reading import PathName, Reader
from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document, Documents, unsegmented
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError
from nerloom.model import pipeline
from nerloom.model.linking import link, lookup
from nerloom.model.runner import Runner
from nerloom.model.saving import Recipe
from nerloom.model.steps import Filter, Recognising, with_parsing_head

if TYPE_CHECKING:
    from nerloom.data.corpora import Split
    from nerloom.scoring.scores import Scores


class Model:
    """Made by `nerloom.load` or `nerloom.train`."""

    def __init__(
        self,
        steps: Sequence[PipelineStep],
        spec: Mapping[str, Any],
        training: Mapping[str, Any],
        recipe: Recipe | None = None,
    ) -> None:
        self._recipe = recipe
        self.steps = tuple(steps)
        """What a document passes through, in order."""
        self.spec = spec
        """The spec, with every default filled in."""
        self.training = training
        """How it was trained: data hashes, seed, library versions and scores."""
        self.labels = pipeline.labels_of(steps)
        """The labels that its steps give mentions."""
        self.attributes = list(dict.fromkeys(a for step in steps for a in step.added_attributes))
        """The attributes that its steps give mentions."""

    @property
    def network(self) -> Runner:
        """What finds its mentions: a torch module, or an exported graph."""
        for step in pipeline.of_type(self.steps, Recognising):
            return step.network
        raise NerloomError("an ensemble has no network of its own. Load one of its members.")

    def __repr__(self) -> str:
        stages = [self.spec["encoder"], *self.spec["mixers"], self.spec["decoder"]]
        return f"<Model {' > '.join(s['name'] for s in stages)}: {', '.join(self.labels)}>"

    @overload
    def tag(self, texts: str | Document) -> Document: ...  # type: ignore[overload-overlap]

    @overload
    def tag(self, texts: Iterable[str | Document]) -> list[Document]: ...

    def tag(self, texts: str | Document | Iterable[str | Document]) -> Document | list[Document]:
        """Tag one text or document, or several, such as the rows of a pandas Series or DataFrame.

        The entities found replace any that a document had.
        """
        if is_missing(texts):  # from `series.apply(model.tag)`
            texts = ""
        if isinstance(texts, str | Document):
            return next(self.stream([texts]))
        return Documents(self.stream(texts))

    def stream(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Tag any number of texts or documents, in order and in bounded memory."""
        return pipeline.stream(self.steps, _documents(texts))

    def with_parses(self) -> "Model":
        """The same model, but its `dependencies` head runs too, and gives documents `parses`."""
        parsing = copy.copy(self)
        parsing.steps = tuple(with_parsing_head(self.steps))
        return parsing

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Give the mentions that documents have this model's ids and attributes.

        A mention keeps its own ids if the model cannot link its label.
        """
        return link(self.steps, _documents(documents))

    def lookup(self, term: str, label: str | None = None) -> list[Concept]:
        """The concepts that a term may mean, best first, and those of the vocabulary before all."""
        return lookup(self.steps, term, label)

    def save(self, folder: PathName, *, overwrite: bool = False) -> None:
        """Save the model as it was loaded: with its vocabulary, overrides and filter."""
        if not self._recipe:
            raise NerloomError("only a model that was loaded, trained or imported can be saved.")
        last = next(iter(pipeline.of_type(self.steps, Filter)), Filter())
        self._recipe.save(Path(folder), overwrite, self.training, filter=asdict(last))

    def evaluate(
        self,
        data: "Split",
        *,
        strict: bool = False,
        labels: Renames | None = None,
        reader: Reader | None = None,
    ) -> "Scores":
        """Score on documents, a file, or a corpus's test split. `labels` renames the gold's."""
        from nerloom.model.evaluating import evaluate

        return evaluate(self, data, strict, labels or {}, reader or Reader()).scores


def _documents(texts: object) -> Iterator[Document]:
    if isinstance(texts, str | Document):
        texts = [texts]
    elif hasattr(texts, "iloc"):
        texts = from_pandas(texts)
    # Going through a mapping or another library's table would tag its keys.
    is_table = isinstance(texts, Mapping) or hasattr(texts, "columns")
    if is_table or isinstance(texts, bytes) or not isinstance(texts, Iterable):
        raise NerloomError(
            f"cannot tag a {type(texts).__name__}. Pass a text, a Document, a list of them, "
            "or a pandas Series or DataFrame."
        )
    return (_document(number, text) for number, text in enumerate(texts, 1))


def _document(number: int, text: object) -> Document:
    if isinstance(text, Document):
        return unsegmented(text)
    if not isinstance(text, str):
        raise NerloomError(f"item {number} is {text!r:.60}, not a text or a Document.")
    return Document(str(number), text)
