"""The peak learning rate of each weight."""

from collections.abc import Collection, Mapping
from typing import Any

from torch import Tensor

from nerloom.backends.torch.network import Network
from nerloom.specs.training import TrainingOptions

# When fine-tuning, the weights of new labels start from nothing, and learn so many times as fast.
NEW_LABEL_FACTOR = 10
# If the data has no old label, the other weights learn slowly, or the old labels would fade.
OLD_WEIGHTS_FACTOR = 0.3


def fine_tuning_factors(
    network: Network, for_new_labels: Collection[Tensor], *, slow: bool
) -> dict[Tensor, float]:
    """What the learning rate is multiplied by, for each weight where that is not 1."""
    slowed = network.parameters() if slow else ()
    factors: dict[Tensor, float] = dict.fromkeys(slowed, OLD_WEIGHTS_FACTOR)
    return factors | dict.fromkeys(for_new_labels, NEW_LABEL_FACTOR)


def parameter_groups(
    network: Network, options: TrainingOptions, factors: Mapping[Tensor, float]
) -> list[dict[str, Any]]:
    """The optimiser's groups: the weights that train, by their rate and their weight decay."""
    pretrained_rate = options.resolved().pretrained_learning_rate or 0
    rates = {
        weight: pretrained_rate
        for stage in network.stages
        for weight in stage.pretrained_parameters()
    }
    depths = {
        weight: depth
        for stage in network.stages
        for depth, layer in enumerate(reversed(stage.pretrained_layers()))
        for weight in layer
    }
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weight in (weight for weight in network.parameters() if weight.requires_grad):
        rate = rates.get(weight, options.learning_rate)
        rate *= options.layer_decay ** depths.get(weight, 0)
        rate *= factors.get(weight, 1)
        # Beside a new label's rows stand the old labels', which decay would wear down.
        decay = options.weight_decay if weight.ndim > 1 and factors.get(weight, 1) <= 1 else 0.0
        groups.setdefault((rate, decay), []).append(weight)
    return [
        {"params": weights, "peak": rate, "weight_decay": decay}
        for (rate, decay), weights in groups.items()
    ]
