"""The encoder's half without torch, which an exported model runs too."""

from collections.abc import Sequence

from nerloom.api import Features, Portable, Sentence, Setup
from nerloom_released_encoder import ReleasedEncoderOptions


class PortableReleasedEncoder(Portable):
    """Numbers the words of the training data."""

    @classmethod
    def fit(cls, options: ReleasedEncoderOptions, sentences: Sequence[Sentence]) -> list[str]:
        return sorted({word for sentence in sentences for word in sentence.words})

    def __init__(self, options: ReleasedEncoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.ids = {word: index for index, word in enumerate(setup.fitted, 1)}  # 0 is unknown

    def prepare(self, sentence: Sentence) -> Features:
        return {"ids": [self.ids.get(word, 0) for word in sentence.words]}
