from collections.abc import Sequence

from torch import Tensor, nn

from nerloom.api import Encoder, Features, Inputs, Sentence, Setup
from released_plugin import StarterEncoderOptions


class StarterEncoder(Encoder):
    @classmethod
    def fit(cls, options: StarterEncoderOptions, sentences: Sequence[Sentence]) -> list[str]:
        return sorted({word for sentence in sentences for word in sentence.words})

    def __init__(self, options: StarterEncoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.width
        self.ids = {word: index for index, word in enumerate(setup.fitted, 1)}  # 0 is unknown
        self.embedding = nn.Embedding(len(self.ids) + 1, self.width)

    def prepare(self, sentence: Sentence) -> Features:
        return {"ids": [self.ids.get(word, 0) for word in sentence.words]}

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """mask [B, P] -> states [B, P, width]"""
        return self.embedding(inputs["ids"])
