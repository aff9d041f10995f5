"""Scores that mean what they say: of the mentions scored 0.8, four in five are right."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

Outcome = tuple[float, bool]
"""A predicted mention's score, and whether it was right."""

BINS = 10
EDGE = 1e-6
# The pull towards leaving scores alone, which matters only with a handful of mentions.
PRIOR = 2.0
# The pull towards a base model's line, which is worth a few hundred mentions.
BASE_PRIOR = 20.0


class Calibration(NamedTuple):
    """Platt's scaling: a line through the log odds, which keeps the scores' order."""

    slope: float
    shift: float

    @classmethod
    def fit(cls, outcomes: Sequence[Outcome], base: "Calibration | None" = None) -> "Calibration":
        """The line that fits best, near a base model's if there is one."""
        import numpy as np
        from scipy.optimize import minimize

        odds = np.array([_log_odds(score) for score, _ in outcomes])
        signs = np.array([1 if right else -1 for _, right in outcomes])
        start, pull = (base, BASE_PRIOR) if base else (cls(1.0, 0.0), PRIOR)

        def loss(line: Sequence[float]) -> float:
            slope, shift = line
            prior = pull * ((slope - start.slope) ** 2 + (shift - start.shift) ** 2)
            return float(np.logaddexp(0, -signs * (slope * odds + shift)).sum() + prior)

        return cls(*minimize(loss, start, bounds=[(0.01, 10), (-10, 10)]).x.tolist())

    def __call__(self, score: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _log_odds(score) - self.shift))


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The mean gap between score and share right, over ten equal ranges of score."""
    gaps: dict[int, float] = defaultdict(float)
    for score, right in outcomes:
        gaps[min(int(score * BINS), BINS - 1)] += score - right
    return sum(map(abs, gaps.values())) / len(outcomes)


def _log_odds(score: float) -> float:
    score = min(max(score, EDGE), 1 - EDGE)
    return math.log(score / (1 - score))
