"""The `corpus` mixer's half without torch: corpora to numbers."""

from collections.abc import Sequence

import numpy as np

from nerloom.api import Arrays, Features, NerloomError, Portable, Sentence, Setup, suggest
from nerloom_graph import CorpusOptions

ANSWERED = 0


class CorpusNumbers(Portable):
    """New text, and a corpus that only later training brings, count as the corpus to answer as."""

    @classmethod
    def fit(cls, options: CorpusOptions, sentences: Sequence[Sentence]) -> list[str]:
        names = list(dict.fromkeys(sentence.corpus for sentence in sentences))
        answered = options.answer_as or names[0]
        if answered not in names:
            hint = suggest(answered, names)
            raise NerloomError(f"answer_as: {answered!r} is not a training corpus. {hint}")
        return [answered, *(name for name in names if name != answered)]

    def __init__(self, options: CorpusOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.numbers = {name: number for number, name in enumerate(setup.fitted)}

    def prepare(self, sentence: Sentence) -> Features:
        return {"corpus": [self.numbers.get(sentence.corpus, ANSWERED)]}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        return {"corpus": np.array([features["corpus"] for features in batch])}
