"""Intervals for differences in F1 that take in both the test documents and the seeds.

The documents' part of the variance comes from a paired bootstrap: every run is scored on the same
resampled documents. The seeds' part is each system's variance over seeds divided by their number.
A few seeds give only a rough idea of that variance, so the interval uses Student's t with
Satterthwaite's degrees of freedom. Resampling three seeds instead would be far too sure of itself.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

ALPHA = 0.05
RESAMPLES = 2000
# Tukey's quantiles are slow to compute, so degrees of freedom are rounded down to one of these.
_DEGREES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 20, 40, 120)


class Sampled(NamedTuple):
    """One system's F1."""

    by_seed: Floats
    by_resample: Floats
    """The mean over seeds, on each resample of the documents."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def significant(self) -> bool:
        return self.low > 0 or self.high < 0


def resample(systems: Sequence[Floats], resamples: int = RESAMPLES) -> list[Sampled]:
    """Each system is [seeds, documents, 2]: the correct mentions, and the predicted plus gold."""
    runs, rng = np.concatenate(systems), np.random.default_rng(0)
    size = runs.shape[1]
    table = runs.transpose(1, 0, 2).reshape(size, -1)
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(resamples))
    totals = np.stack([times @ table for times in draws]).reshape(resamples, -1, 2)
    edges = np.cumsum([len(system) for system in systems])[:-1]
    parts = zip(systems, np.split(_f1(totals), edges, axis=1), strict=True)
    return [Sampled(_f1(system.sum(1)), part.mean(1)) for system, part in parts]


def estimate(
    weights: Mapping[int, float], systems: Sequence[Sampled], *, among: int = 2, families: int = 1
) -> Estimate:
    """A weighted sum of systems' F1, such as one less another.

    Intervals hold together at 95% for all pairs `among` so many systems (Tukey), in so many
    `families` (Bonferroni).
    """
    terms = [(weight, systems[index]) for index, weight in weights.items()]
    value = sum(weight * system.by_seed.mean() for weight, system in terms)
    of_documents = np.var(sum(weight * system.by_resample for weight, system in terms), ddof=1)
    of_seeds = [
        (weight**2 * system.by_seed.var(ddof=1) / seeds, seeds - 1)
        for weight, system in terms
        if (seeds := len(system.by_seed)) > 1
    ]
    variance = of_documents + sum(part for part, _ in of_seeds)
    doubt = sum(part**2 / degrees for part, degrees in of_seeds)
    degrees = max(d for d in _DEGREES if d == 1 or d * doubt <= variance**2)
    reach = _quantile(ALPHA / families, among, degrees) * math.sqrt(variance)
    return Estimate(float(value), float(value - reach), float(value + reach))


@cache
def _quantile(alpha: float, among: int, degrees: int) -> float:
    if among <= 2:
        return float(stats.t.isf(alpha / 2, degrees))
    return float(stats.studentized_range.ppf(1 - alpha, among, degrees)) / math.sqrt(2)


def _f1(counts: Floats) -> Floats:
    return 2 * counts[..., 0] / np.maximum(counts[..., 1], 1)
