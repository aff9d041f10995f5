"""A trained model: documents in, tagged documents out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

from nerloom.data.corpora import Corpus, Split, read_test
from nerloom.data.reading import Reader
from nerloom.documents.document import Document, Documents, unsegmented
from nerloom.documents.labels import Renames, labels_in
from nerloom.errors import NerloomError, log
from nerloom.model.limits import check_labels, report_inexpressible
from nerloom.model.pipeline import Pipeline
from nerloom.model.steps import Linking
from nerloom.scoring.label_rule import Gold, LabelRule
from nerloom.scoring.scores import Evaluation, Scores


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
        return self._pipeline.stream(_documents(texts))

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Give the mentions that documents have this model's ids, in place of any others."""
        if not self._pipeline.of_type(Linking):
            raise NerloomError("this model has no linker. Add one with --set linker=dictionary.")
        return self._pipeline.link(_documents(documents))

    def evaluate(
        self,
        data: Split,
        *,
        strict: bool = False,
        labels: Renames | None = None,
        reader: Reader | None = None,
    ) -> Scores:
        """Score on documents, a file, or a corpus's test split. `labels` renames the gold's."""
        reader = reader or Reader()
        return self._evaluation(*read_test(data, reader), reader, strict, labels or {}).scores

    def _evaluation(
        self,
        documents: Sequence[Document],
        corpus: Corpus | None,
        reader: Reader,
        strict: bool,
        renames: Renames,
    ) -> Evaluation:
        gold = self._gold(documents, corpus, reader, renames)
        gold.check(strict)
        check_labels(gold.documents, self.labels)
        prepared = self._pipeline.prepared(gold.documents)
        report_inexpressible("gold", prepared, self._pipeline.network.stages[-1])
        on_dev = self.spec["training"]["train_on_dev"]
        found, linked = self._pipeline.stream(prepared), self._pipeline.linked_gold(gold.documents)
        evaluation = gold.evaluate(found, strict=strict, trained_on_dev=on_dev, linked=linked)
        if not corpus and (absent := labels_in(evaluation.predicted) - labels_in(gold.documents)):
            log.warning(
                f"the gold has no {', '.join(sorted(absent))}, so finding one is an error. "
                f"If it does not annotate them, give --labels {min(absent)}="
            )
        return evaluation

    def _gold(
        self, documents: Sequence[Document], corpus: Corpus | None, reader: Reader, renames: Renames
    ) -> Gold:
        saved = dict(self.spec["labels"])
        if corpus and self.spec["training"]["merging"] == "apart":
            saved = {label: saved.get(label, label) for label in corpus.labels(reader)}
            saved = {old: new and f"{corpus.name}/{new}" for old, new in saved.items()}
        rule = LabelRule(known=self.labels, typed=renames, saved=saved)
        rule.check(labels_in(documents))
        gold = rule.gold(documents, corpus.labels(reader) if corpus else None)
        # A lone file that the model's training scored on is scored as it was there.
        for scores in filter(None, [self.training["dev"], *self.training["test"].values()]):
            if gold.labels is None and scores["protocol"]["data_sha256"] == gold.sha256:
                gold = replace(gold, labels=scores["protocol"]["labels"])
        return gold


def _documents(texts: object) -> Iterator[Document]:
    if isinstance(texts, str | Document):
        texts = [texts]
    # Going through a mapping or a data frame would tag its keys.
    is_table = isinstance(texts, Mapping) or hasattr(texts, "columns")
    if is_table or isinstance(texts, bytes) or not isinstance(texts, Iterable):
        raise NerloomError(
            f"cannot tag a {type(texts).__name__}. Pass a text, a Document, or a list of them, "
            'such as table["text"].'
        )
    return (_document(number, text) for number, text in enumerate(texts, 1))


def _document(number: int, text: object) -> Document:
    if isinstance(text, Document):
        return unsegmented(text)
    if not isinstance(text, str):
        raise NerloomError(f"item {number} is {text!r:.60}, not a text or a Document.")
    return Document(str(number), text)
