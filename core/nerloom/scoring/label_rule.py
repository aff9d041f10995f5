"""The one rule for labels: how they are renamed, and on which of them a system is scored."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from nerloom.documents.alignment import trim_mentions
from nerloom.documents.document import Document, unsegmented
from nerloom.documents.entity import UNTYPED
from nerloom.documents.labels import (
    Renames,
    check_renames,
    is_treebank,
    keep_labels,
    labels_in,
    name_untyped,
    relabel,
)
from nerloom.errors import NerloomError, log, plural
from nerloom.scoring.concepts import concept_scores
from nerloom.scoring.scores import Evaluation, compare, data_hash


@dataclass(frozen=True)
class Gold:
    """Documents to score on, under the labels of the system that is held against them."""

    documents: Sequence[Document]
    labels: Collection[str] | None
    """The only labels that count; None if all do."""
    sha256: str
    """Of the data as renamed, whatever the system."""

    def counted(self, predicted: Iterable[Document]) -> list[Document]:
        """The predictions that count, with untyped ones named after the gold's only label."""
        named = name_untyped(trim_mentions(predicted), labels_in(self.documents))
        return named if self.labels is None else [keep_labels(d, self.labels) for d in named]

    def evaluate(
        self,
        predicted: Iterable[Document],
        *,
        strict: bool = False,
        trained_on_dev: bool | None = None,
        linked: Sequence[Document] | None = None,
    ) -> Evaluation:
        """Score predictions that pair up with the documents in order.

        `linked` has the system's ids for the gold mentions, if it gives ids.
        """
        found = self.counted(predicted)
        scores = compare(
            self.documents, found, strict=strict, trained_on_dev=trained_on_dev, labels=self.labels
        )
        protocol = {**scores.protocol, "data_sha256": self.sha256}
        concepts = concept_scores(self.documents, found, linked) if linked else {}
        return Evaluation(
            self.documents, found, replace(scores, protocol=protocol, concepts=concepts)
        )

    def check(self, strict: bool) -> None:
        if not any(document.text.strip() for document in self.documents):
            raise NerloomError("the gold data holds no text.")
        if not labels_in(self.documents) and not is_treebank(self.documents):
            log.warning("the gold data holds no mentions, so every score is 0.")
        ignored = sum(not entity.well_formed for d in self.documents for entity in d.entities)
        if strict and ignored:
            log.warning(
                f"strict scoring ignores {plural(ignored, 'gold mention')} with ill-formed tags. "
                "If the file is in IOB1, say so with --option scheme=iob1."
            )


@dataclass(frozen=True, kw_only=True)
class LabelRule:
    known: Collection[str] = ()
    """The labels that the system gives."""
    typed: Renames = field(default_factory=dict)
    """The renames that the user gives now."""
    saved: Renames = field(default_factory=dict)
    """Those that the system was trained with, which other data may not need."""

    @property
    def renames(self) -> Renames:
        own = {label: self.saved.get(label) or label for label in self.known}
        if "*" in self.typed or not self.saved:
            return {**self.saved, **self.typed}
        return {**self.saved, **own, **self.typed}

    def check(self, present: Collection[str]) -> None:
        check_renames(self.typed, {*present, *self._dropped()})

    def renamed(self, documents: Iterable[Document]) -> list[Document]:
        renames = self.renames
        return [relabel(unsegmented(document), renames) for document in documents]

    def gold(self, documents: Iterable[Document], annotated: Collection[str] | None) -> Gold:
        """`annotated` holds a corpus's labels. A lone file does not say, so there all count."""
        renamed, renames = trim_mentions(self.renamed(documents)), self.renames
        named = name_untyped(renamed, self.known)
        if not annotated and is_treebank(named):
            return Gold(named, (), data_hash(renamed))
        counted = set(self.known) - self._dropped()
        marked = {renames.get(label, renames.get("*", label)) for label in annotated or ()}
        if UNTYPED not in marked and counted & marked:
            counted &= marked
        limited = counted != set(self.known)
        return Gold(named, counted | labels_in(named) if limited else None, data_hash(renamed))

    def _dropped(self) -> set[str]:
        return {label for label in self.known if self.typed.get(label, label) is None}
