"""Seeded simulations, in which the truth about each system is known."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from nerloom.studies.statistics import estimate, resample

DOCUMENTS, MENTIONS_EACH = 500, 10


def simulate(rng, true_f1s, seeds=3, seed_sd=0.005):
    """Systems on one test set of 5,000 mentions. Each mistakes as many as it misses.

    Documents differ in difficulty. Each system has strengths of its own that all its seeds share,
    and each seed is better or worse throughout.
    """
    difficulty = rng.uniform(-0.1, 0.1, DOCUMENTS)
    systems = []
    for f1 in true_f1s:
        own = rng.uniform(-0.05, 0.05, DOCUMENTS)
        rates = f1 + difficulty + own + rng.normal(0, seed_sd, (seeds, 1))
        correct = rng.binomial(MENTIONS_EACH, rates.clip(0, 1))
        systems.append(np.stack([correct, np.full_like(correct, 2 * MENTIONS_EACH)], -1) * 1.0)
    return resample(systems, resamples=100)


def share_called_different(true_f1s, trials, **settings):
    rng, pairs = np.random.default_rng(1), list(combinations(range(len(true_f1s)), 2))
    return np.mean(
        [
            any(estimate({a: 1, b: -1}, sampled, among=len(sampled)).significant for a, b in pairs)
            for _ in range(trials)
            for sampled in [simulate(rng, true_f1s, **settings)]
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize(("systems", "seed_sd"), [(2, 0), (2, 0.005), (2, 0.03), (6, 0.01)])
def test_equal_systems_are_seldom_called_different(systems, seed_sd):
    assert share_called_different([0.8] * systems, 1000, seed_sd=seed_sd) <= 0.06


def test_a_gap_of_three_points_is_found():
    assert share_called_different([0.8, 0.77], 300) >= 0.85


def test_with_no_doubt_about_documents_it_is_welchs_interval():
    a, b = [80, 83, 86], [70, 73, 76]
    sampled = resample([np.array([[[f1, 200.0]] * 9 for f1 in seeds]) for seeds in (a, b)])
    gap = estimate({0: 100, 1: -100}, sampled)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(expected))
