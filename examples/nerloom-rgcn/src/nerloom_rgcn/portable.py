"""The mixer's half without torch, which an exported model runs too."""

from collections.abc import Sequence

from nerloom.api import NEXT, Features, Portable, Sentence, Setup
from nerloom_rgcn import RGCNOptions


class Relations(Portable):
    """Gives each piece its head, and the number of its relation to that."""

    @classmethod
    def fit(cls, options: RGCNOptions, sentences: Sequence[Sentence]) -> list[str]:
        return sorted({NEXT, *(name for s in sentences if s.parse for name in s.parse.relations)})

    def __init__(self, options: RGCNOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.ids = {name: index for index, name in enumerate(setup.fitted, 1)}  # 0 is unseen

    def prepare(self, sentence: Sentence) -> Features:
        parse = sentence.piece_parse()
        return {"heads": parse.heads, "ids": [self.ids.get(name, 0) for name in parse.relations]}
