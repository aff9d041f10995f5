"""The encoder under a mixer that is checked. Its pieces, unlike a starter's, are not words."""

import numpy as np

from nerloom.authoring.starters import StarterEncoderOptions
from nerloom.authoring.starters.encoder_portable import PortableStarterEncoder
from nerloom.contracts.component import Component
from nerloom.contracts.portable import Features
from nerloom.documents.sentence import Sentence

SPLITTING = Component(
    "encoder",
    "(splitting)",
    "nerloom.testing.stages:SplittingEncoder",
    StarterEncoderOptions,
    portable=f"{__name__}:Splitting",
)


class Splitting(PortableStarterEncoder):
    """Gives a word of over five letters two pieces."""

    def prepare(self, sentence: Sentence) -> Features:
        counts = [1 + (len(word) > 5) for word in sentence.words]
        ids = np.repeat(super().prepare(sentence)["ids"], counts)
        return {"ids": ids, "word_ids": np.arange(len(counts)).repeat(counts)}
