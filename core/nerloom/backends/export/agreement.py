"""How far two models agree on the same text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from nerloom.documents.document import Document
from nerloom.errors import plural
from nerloom.scoring.syntax import syntax_scores


class Agreement(NamedTuple):
    mentions: int
    """Found by either model."""
    shared: int
    """Found by both."""
    score_gap: float
    """The largest difference between the two scores of a shared mention."""

    @classmethod
    def between(cls, first: Sequence[Document], second: Sequence[Document]) -> Self:
        ours, theirs = (
            {(n, e.ranges, e.label): e.score or 0 for n, d in enumerate(side) for e in d.entities}
            for side in (first, second)
        )
        gaps = [abs(ours[mention] - theirs[mention]) for mention in ours.keys() & theirs.keys()]
        return cls(len(ours | theirs), len(gaps), max(gaps, default=0.0))

    @classmethod
    def between_parses(cls, first: Sequence[Document], second: Sequence[Document]) -> Self:
        """For models that only parse, a word with its head and relation counts as a mention."""
        counts = syntax_scores([replace(d, trees=d.parses or ()) for d in first], second)["LAS"]
        return cls(counts.gold, counts.correct, 0.0)

    @property
    def share(self) -> float:
        return self.shared / self.mentions if self.mentions else 1.0

    def __str__(self) -> str:
        return (
            f"the export and the original agree on {self.shared:,} of "
            f"{plural(self.mentions, 'mention')}, with scores at most {self.score_gap:.2g} apart."
        )
