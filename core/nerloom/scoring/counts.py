"""Precision, recall and F1."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Counts:
    """Mentions: the correct ones, all that were predicted, and the gold ones."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        """The share of the predicted that are correct."""
        return self.correct / self.predicted if self.correct else 0.0

    @property
    def recall(self) -> float:
        """The share of the gold that were found."""
        return self.correct / self.gold if self.correct else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def as_dict(self) -> dict[str, Any]:
        """As JSON values."""
        names = ("precision", "recall", "f1", "correct", "predicted", "gold")
        return {name: getattr(self, name) for name in names}


def counts_from(values: Mapping[str, Any]) -> Counts:
    return Counts(values["correct"], values["predicted"], values["gold"])


def overlap(found: set[Any], wanted: set[Any]) -> Counts:
    return Counts(len(found & wanted), len(found), len(wanted))


def counts_table(heading: str, named: Iterable[tuple[str, Counts]]) -> list[list[str]]:
    rows = [[heading, "precision", "recall", "F1", "gold", "predicted"]]
    for name, counts in named:
        shares = (f"{100 * share:.2f}" for share in (counts.precision, counts.recall, counts.f1))
        rows.append([name, *shares, f"{counts.gold:,}", f"{counts.predicted:,}"])
    return rows
