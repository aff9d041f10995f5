"""Callbacks: changes to training."""

from collections.abc import Iterator

from pydantic import Field, PositiveFloat

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class AdversarialOptions(Options):
    """Learns each batch a second time, with its word vectors perturbed in the direction that
    raises the loss. `training.adversarial` is short for it."""

    epsilon: PositiveFloat = 1
    """The length of the largest perturbation."""


class AverageOptions(Options):
    """Scores and saves a moving average of the weights. `training.average` is short for it."""

    decay: float = Field(0.999, gt=0, lt=1)
    """The share of itself that the average keeps at each step."""


class PruningOptions(Options):
    """Stops a run whose best dev F1 so far is too low. A study's search adds it to its trials."""

    min_f1: tuple[float, ...] = ()
    """From 0 to 1, for each epoch in turn. Later epochs have no minimum."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    adversarial = "nerloom_callbacks.adversarial:Adversarial"
    yield Component("callback", "adversarial", adversarial, AdversarialOptions)
    yield Component("callback", "average", "nerloom_callbacks.average:Average", AverageOptions)
    yield Component("callback", "pruning", "nerloom_callbacks.pruning:Pruning", PruningOptions)
