"""Which documents a run learns from, and on which it is scored."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nerloom.data.corpora import Corpus
from nerloom.data.reading import Reader
from nerloom.data.splitting import deal
from nerloom.documents.document import Document
from nerloom.documents.labels import name_untyped
from nerloom.specs.spec import Spec
from nerloom.training.base_model import BaseModel
from nerloom.training.data import TrainingData


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A worker gets this, and cuts the same documents from the corpora as the study did."""

    corpora: Sequence[str]
    test_on: Sequence[str] = ()
    """Corpora that are only scored."""
    split: str
    limit: int | None = None
    folds: int | None = None
    fold: int = 0
    share: float = 1

    def find(self) -> list[Corpus]:
        """Data that has no splits can be cut into folds, or be tested on."""
        learned = [Corpus.find(name, "train" if self.folds else None) for name in self.corpora]
        return learned + [Corpus.find(name, self.split) for name in self.test_on]

    def read(self, spec: Spec, reader: Reader, base: BaseModel | None) -> TrainingData:
        """Every corpus, whole but for a slice's limit."""
        rule = base.label_rule(spec) if base else None
        data = TrainingData.of(self.find(), spec, reader, rule).first(self.limit)
        labels, corpora = self.learned(data, seed=0).labels, dict(data.corpora)
        for name in list(corpora)[len(self.corpora) :]:
            corpora[name] = {s: name_untyped(part, labels) for s, part in corpora[name].items()}
        return replace(data, corpora=corpora)

    def held_out(self, data: TrainingData) -> TrainingData:
        """With this fold of each train split as its test split, and the other folds as train."""
        if not self.folds:
            return data
        corpora = {}
        for name, splits in data.corpora.items():
            whole = splits["train"]
            sizes = {str(fold): len(whole[fold :: self.folds]) for fold in range(self.folds)}
            folds = deal(whole, sizes, seed=0)
            test = folds.pop(str(self.fold))
            train = [document for fold in folds.values() for document in fold]
            corpora[name] = splits | {"train": train, "test": test}
        return replace(data, corpora=corpora)

    def learned(self, data: TrainingData, seed: int) -> TrainingData:
        """The corpora to train on, with their share of the documents."""
        corpora = dict(list(data.corpora.items())[: len(self.corpora)])
        for name, splits in corpora.items():
            cut = ("train", "dev") if data.train_on_dev else ("train",)
            corpora[name] = splits | {split: self._drawn(splits[split], seed) for split in cut}
        return replace(data, corpora=corpora)

    def _drawn(self, documents: list[Document], seed: int) -> list[Document]:
        """For one seed, a larger share holds all that a smaller one does."""
        places = list(range(len(documents)))
        random.Random(seed).shuffle(places)
        size = max(round(self.share * len(documents)), 1)
        return [documents[place] for place in sorted(places[:size])]
