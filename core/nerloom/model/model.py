"""A trained model: documents in, tagged documents out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

from nerloom.data.corpora import Split, read_test
from nerloom.data.reading import Reader
from nerloom.documents.document import Document, Documents
from nerloom.documents.labels import Renames, check_renames, labels_in, name_untyped, relabel
from nerloom.model.evaluation import check_labels, report_inexpressible, run_trial
from nerloom.model.pipeline import Pipeline
from nerloom.scoring.pairing import check_gold
from nerloom.scoring.scores import Scores, Trial


class Model:
    """Made by `nerloom.load` or `nerloom.train`."""

    def __init__(
        self,
        pipeline: Pipeline,
        spec: Mapping[str, Any],
        labels: Sequence[str],
        training: Mapping[str, Any],
    ) -> None:
        self._pipeline = pipeline
        self.spec = spec
        """The spec, with every default filled in."""
        self.labels = labels
        self.training = training
        """How it was trained: data hashes, seed, library versions and scores."""

    def __repr__(self) -> str:
        stages = [self.spec["encoder"], *self.spec["mixers"], self.spec["decoder"]]
        return f"<Model {' > '.join(s['name'] for s in stages)}: {', '.join(self.labels)}>"

    @overload
    def tag(self, texts: str | Document) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, texts: Iterable[str | Document]) -> list[Document]: ...
    def tag(self, texts: str | Document | Iterable[str | Document]) -> Document | list[Document]:
        """Tag one text or document, or several. The entities found replace any that it had."""
        if isinstance(texts, str | Document):
            return next(self.stream([texts]))
        return Documents(self.stream(texts))

    def stream(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Tag any number of texts or documents, in order and in bounded memory."""
        documents = (
            text if isinstance(text, Document) else Document(str(number), text)
            for number, text in enumerate(texts, 1)
        )
        return self._pipeline.tag(documents, cache_parses=False)

    def evaluate(
        self,
        data: Split,
        *,
        strict: bool = False,
        labels: Renames | None = None,
        reader: Reader | None = None,
    ) -> Scores:
        """Score on documents, a file, or a corpus's test split. `labels` renames the gold's."""
        gold, public = read_test(data, reader or Reader())
        return self._trial(gold, public, strict, labels or {}).scores

    def _trial(self, gold: list[Document], public: bool, strict: bool, renames: Renames) -> Trial:
        check_renames(renames, labels_in(gold))
        renames = {**self.spec["labels"], **renames}
        gold = name_untyped([relabel(document, renames) for document in gold], self.labels)
        check_gold(gold, strict)
        check_labels(gold, self.labels)
        # A public corpus annotates only its own labels, so finding others there is no error.
        only = labels_in(gold) if public and labels_in(gold) != set(self.labels) else None
        trained_on_dev = self.spec["training"]["train_on_dev"]
        report_inexpressible("gold", gold, self._pipeline)
        return run_trial(self._pipeline, gold, only, strict, trained_on_dev)
