"""The documents of a run: several corpora read, relabelled and merged."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike

from nerloom.data.corpora import Corpus, Split
from nerloom.data.reading import PathName, Reader
from nerloom.documents.alignment import trim_mentions
from nerloom.documents.document import Document
from nerloom.documents.labels import is_treebank, labels_in, name_untyped, relabel
from nerloom.errors import NerloomError, log, suggest
from nerloom.model.pipeline import Steps, prepared
from nerloom.scoring.label_rule import Gold, LabelRule
from nerloom.scoring.scores import data_hash
from nerloom.specs.fingerprint import digest
from nerloom.specs.spec import Spec

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class TrainingData:
    corpora: dict[str, dict[str, list[Document]]]
    """The documents of each corpus, by split."""
    train_on_dev: bool

    @classmethod
    def read(
        cls,
        data: PathName | Iterable[PathName],
        files: dict[str, Split | None],
        spec: Spec,
        reader: Reader,
        rule: LabelRule | None = None,
    ) -> "TrainingData":
        """`rule` is that of the model that is fine-tuned, if any."""
        names = [data] if isinstance(data, str | PathLike) else data
        corpora = [Corpus.find(name) for name in names]
        if given := {split: file for split, file in files.items() if file is not None}:
            corpora.append(Corpus("files", given))
        if not corpora:
            raise NerloomError("no data to train on. Give --data NAME_OR_FOLDER, or --train FILE.")
        return cls.of(corpora, spec, reader, rule)

    @classmethod
    def of(
        cls, corpora: Sequence[Corpus], spec: Spec, reader: Reader, rule: LabelRule | None = None
    ) -> "TrainingData":
        """Of corpora that are found already."""
        rule = rule or LabelRule(typed=spec.labels)
        for name in spec.training.passes.keys() - (given_names := [c.name for c in corpora]):
            hint = suggest(name, given_names)
            raise NerloomError(f"training.passes: {name!r} is not among the corpora. {hint}")
        raw = {c.name: {split: c.read(split, reader) for split in SPLITS} for c in corpora}
        present = labels_in(cls(raw, False).merged(*SPLITS))
        rule.check(present)
        _warn_of_inherited_drops(present, rule)
        apart = spec.training.merging == "apart"
        renamed = {
            name: _renamed(splits, rule, name if apart else None) for name, splits in raw.items()
        }
        if not spec.of_kind("head"):  # then a treebank is only text
            renamed = cls(renamed, False).through(_without_trees).corpora
        loaded = cls(renamed, spec.training.train_on_dev)
        loaded._check(rule.known)
        return loaded

    @property
    def train(self) -> list[Document]:
        return [document for name in self.corpora for document in self.train_of(name)]

    @property
    def labels(self) -> list[str]:
        return sorted(labels_in(self.train))

    def train_of(self, name: str) -> list[Document]:
        splits = self.corpora[name]
        return splits["train"] + splits["dev"] if self.train_on_dev else splits["train"]

    def labels_of(self, name: str) -> set[str]:
        return labels_in(d for documents in self.corpora[name].values() for d in documents)

    def merged(self, *splits: str) -> list[Document]:
        return [d for corpus in self.corpora.values() for split in splits for d in corpus[split]]

    def held_out(self, split: str) -> dict[str, Sequence[Document]]:
        if split == "dev" and self.train_on_dev:
            return {}
        return {name: splits[split] for name, splits in self.corpora.items() if splits[split]}

    def gold(self, split: str, known: Collection[str]) -> dict[str, Gold]:
        """What to score a model with these labels on, for each corpus that holds the split out."""
        rule, golds = LabelRule(known=known), {}
        for name, documents in self.held_out(split).items():
            annotated = self.labels_of(name) if self.corpora[name]["train"] else None
            golds[name] = rule.gold(documents, annotated)
        return golds

    def through(self, step: Callable[[Sequence[Document]], list[Document]]) -> "TrainingData":
        """With every split passed through a step."""
        corpora = {
            name: {split: step(documents) for split, documents in splits.items()}
            for name, splits in self.corpora.items()
        }
        return replace(self, corpora=corpora)

    def with_corpus(self, name: str, train: list[Document]) -> "TrainingData":
        return replace(self, corpora=self.corpora | {name: {"train": train, "dev": [], "test": []}})

    def prepared_by(self, steps: Steps) -> "TrainingData":
        """With the words, and the parses, that a model's first steps give."""
        return self.through(partial(prepared, steps))

    def first(self, limit: int | None) -> "TrainingData":
        """A slice: so many documents of each split."""
        return self.through(lambda documents: list(documents[:limit]))

    def hashes(self) -> dict[str, dict[str, str]]:
        return {
            name: {split: _hash(documents) for split, documents in splits.items() if documents}
            for name, splits in self.corpora.items()
        }

    def ids_hash(self) -> str:
        """Of the mentions' concept ids, which only a linker depends on."""
        entities = (entity for document in self.merged(*SPLITS) for entity in document.entities)
        return digest([[concept.id for concept in entity.concepts] for entity in entities])

    def _check(self, known_before: Collection[str]) -> None:
        known = sorted({*self.labels, *known_before})
        if not self.labels and not is_treebank(self.train):
            raise NerloomError("the training data holds no mentions. See `nerloom inspect FILE`.")
        for split in ("dev", "test"):
            present = labels_in(self.merged(split))
            for label in sorted(present - set(known)):
                message = f"the {split} label {label!r} is not in the training data"
                if present.isdisjoint(known):
                    raise NerloomError(f"{message}. {suggest(label, known)} See --labels.")
                log.warning(f"{message}, so its mentions count as misses.")


def _without_trees(documents: Sequence[Document]) -> list[Document]:
    return [replace(document, trees=()) if document.trees else document for document in documents]


def _hash(documents: Sequence[Document]) -> str:
    trees = [document.trees for document in documents if document.trees]
    return digest([data_hash(documents), trees]) if trees else data_hash(documents)


def _warn_of_inherited_drops(present: set[str], rule: LabelRule) -> None:
    if "*" in rule.typed:
        return
    renames = rule.renames
    for label in sorted(present - rule.typed.keys()):
        if renames.get(label, renames.get("*", label)) is None:
            log.warning(
                f"the label {label!r} is dropped, as it was for the model of --init. "
                f"To learn it, give --labels {label}={label}."
            )


def _renamed(
    splits: dict[str, list[Document]], rule: LabelRule, prefix: str | None
) -> dict[str, list[Document]]:
    splits = {split: trim_mentions(rule.renamed(documents)) for split, documents in splits.items()}
    known = rule.known or labels_in(splits["train"])
    splits = {split: name_untyped(documents, known) for split, documents in splits.items()}
    if prefix is None:
        return splits
    labels = labels_in(document for documents in splits.values() for document in documents)
    apart = {label: f"{prefix}/{label}" for label in labels}
    return {split: [relabel(d, apart) for d in documents] for split, documents in splits.items()}
