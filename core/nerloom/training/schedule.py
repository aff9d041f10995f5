"""What each step trains on, and at what rate. Both follow from the seed and the step alone."""

import math
import random
from collections.abc import Sequence

from nerloom.specs.training import TrainingOptions

# Sorting within pools this many batches large saves most padding, and still mixes each epoch anew.
POOL = 50


def epoch_steps(
    lengths: Sequence[int], options: TrainingOptions, epoch: int
) -> list[list[list[int]]]:
    """The steps of an epoch. Each is some batches, and each batch is sentences of like length."""
    rng = random.Random(f"{options.seed} {epoch}")
    order = rng.sample(range(len(lengths)), len(lengths))
    batches = [
        batch
        for pool in _groups(order, POOL * options.batch_size)
        for batch in _groups(sorted(pool, key=lengths.__getitem__), options.batch_size)
    ]
    rng.shuffle(batches)
    size = options.accumulate
    return [batches[start : start + size] for start in range(0, len(batches), size)]


def steps_per_epoch(n_sentences: int, options: TrainingOptions) -> int:
    return math.ceil(n_sentences / (options.batch_size * options.accumulate))


def rate_factor(step: int, steps: int, options: TrainingOptions) -> float:
    """The share of the peak rate for a step, counted from 0."""
    warmup = round(options.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    done = (step - warmup) / (steps - warmup)
    decays = {"linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2, "none": 1.0}
    return decays[options.decay]


def _groups(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
