"""The documents of a run: several corpora read, relabelled and merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike

from nerloom.data.corpora import Corpus, Split
from nerloom.data.reading import PathName, Reader
from nerloom.documents.document import Document
from nerloom.documents.labels import check_renames, labels_in, relabel
from nerloom.errors import NerloomError, log, suggest
from nerloom.scoring.scores import data_hash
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
    ) -> "TrainingData":
        names = [data] if isinstance(data, str | PathLike) else data
        corpora = [Corpus.find(name) for name in names]
        if given := {split: file for split, file in files.items() if file is not None}:
            corpora.append(Corpus("files", given))
        if not corpora:
            raise NerloomError("no data to train on. Give --data NAME_OR_FOLDER, or --train FILE.")
        raw = {c.name: {split: c.read(split, reader) for split in SPLITS} for c in corpora}
        check_renames(spec.labels, labels_in(cls(raw, False).merged(*SPLITS)))
        renamed = {
            name: {split: [_relabel(d, name, spec) for d in splits[split]] for split in SPLITS}
            for name, splits in raw.items()
        }
        loaded = cls(renamed, spec.training.train_on_dev)
        loaded._check()
        return loaded

    @property
    def train(self) -> list[Document]:
        return [document for name in self.corpora for document in self.train_of(name)]

    @property
    def labels(self) -> list[str]:
        return sorted(labels_in(self.train))

    def train_of(self, name: str) -> list[Document]:
        return self.corpora[name]["train"] + self.corpora[name]["dev"] * self.train_on_dev

    def labels_of(self, name: str) -> set[str]:
        return labels_in(d for documents in self.corpora[name].values() for d in documents)

    def merged(self, *splits: str) -> list[Document]:
        return [d for corpus in self.corpora.values() for split in splits for d in corpus[split]]

    def held_out(self, split: str) -> dict[str, Sequence[Document]]:
        if split == "dev" and self.train_on_dev:
            return {}
        return {name: splits[split] for name, splits in self.corpora.items() if splits[split]}

    def annotated(self, name: str) -> set[str] | None:
        """The labels to score one of several corpora on; None for all that the model has."""
        own = self.labels_of(name)
        return None if not self.corpora[name]["train"] or own >= set(self.labels) else own

    def first(self, limit: int | None) -> "TrainingData":
        """A slice: so many documents of each split."""
        corpora = {
            name: {split: documents[:limit] for split, documents in splits.items()}
            for name, splits in self.corpora.items()
        }
        return TrainingData(corpora, self.train_on_dev)

    def hashes(self) -> dict[str, dict[str, str]]:
        return {
            name: {split: data_hash(documents) for split, documents in splits.items() if documents}
            for name, splits in self.corpora.items()
        }

    def _check(self) -> None:
        known = self.labels
        if not known:
            raise NerloomError("the training data holds no mentions. See `nerloom inspect FILE`.")
        for split in ("dev", "test"):
            present = labels_in(self.merged(split))
            for label in sorted(present - set(known)):
                message = f"the {split} label {label!r} is not in the training data"
                if present.isdisjoint(known):
                    raise NerloomError(f"{message}. {suggest(label, known)} See --labels.")
                log.warning(f"{message}, so its mentions count as misses.")


def _relabel(document: Document, corpus: str, spec: Spec) -> Document:
    document = relabel(document, spec.labels)
    if spec.training.merging != "apart":
        return document
    return relabel(document, {label: f"{corpus}/{label}" for label in labels_in([document])})
