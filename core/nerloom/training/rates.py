"""The peak learning rate of each weight."""

from collections.abc import Collection
from typing import Any

from torch import Tensor

from nerloom.backends.torch.network import Network
from nerloom.specs.training import TrainingOptions

# When fine-tuning, the weights of new labels start from nothing, and learn so many times as fast.
NEW_LABEL_FACTOR = 10


def parameter_groups(
    network: Network, options: TrainingOptions, for_new_labels: Collection[Tensor] = ()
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
    boosted = set(for_new_labels)
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weight in (weight for weight in network.parameters() if weight.requires_grad):
        rate = rates.get(weight, options.learning_rate)
        rate *= options.layer_decay ** depths.get(weight, 0)
        decay = options.weight_decay if weight.ndim > 1 else 0.0
        if weight in boosted:  # decay would wear down the old labels' rows, which are held still
            rate, decay = NEW_LABEL_FACTOR * rate, 0.0
        groups.setdefault((rate, decay), []).append(weight)
    return [
        {"params": weights, "peak": rate, "weight_decay": decay}
        for (rate, decay), weights in groups.items()
    ]
