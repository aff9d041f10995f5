"""What training minimises: the losses of a network's stages, and those of its callbacks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from torch import Tensor, nn

from nerloom.backends.torch.network import Network
from nerloom.contracts.callback import Callback
from nerloom.contracts.parts import Setup
from nerloom.model.runner import Batch
from nerloom.registry import Registry
from nerloom.specs.spec import Choice, Spec

# Keys of `training` that stand for the callback of the same name, and the option that each sets.
SHORTHANDS = {"adversarial": "epsilon", "average": "decay"}


class Objective(nn.Module):
    """A module, so that mixed precision and DDP take in the callbacks' losses too."""

    def __init__(
        self, network: Network, spec: Spec, registry: Registry, labels: Sequence[str]
    ) -> None:
        super().__init__()
        self.network = network
        choices = [*_shorthands(spec, registry), *spec.training.callbacks]
        setup = Setup(labels=labels, device=str(network.anchor.device))
        self.callbacks: dict[str, Callback] = {
            choice.slot.removeprefix("training."): choice.build(setup) for choice in choices
        }
        """By their keys in a checkpoint."""
        parts = [*network.stages, *self.callbacks.values()]
        self.names = dict(zip(parts, _names([*spec.stages(), *choices]), strict=True))

    def forward(self, batch: Batch[Tensor]) -> dict[str, Tensor]:
        """Each loss, summed over the batch, by the name of its component."""
        of_stages, scores = self.network.losses(batch)
        added = [(callback, callback.loss(batch, scores)) for callback in self.callbacks.values()]
        every = [*of_stages.items(), *added]
        return {self.names[part]: loss for part, loss in every if loss is not None}

    def passes(self) -> list[AbstractContextManager[Any]]:
        """A context for each pass over a batch. The callbacks share the first."""
        wanted = [callback.passes() for callback in self.callbacks.values()]
        extra = [context for contexts in wanted for context in contexts[1:]]
        return [_within(contexts[0] for contexts in wanted if contexts), *extra]

    def evaluating(self) -> AbstractContextManager[None]:
        """Inside, the network has the weights to score and to save."""
        return _within(callback.evaluating() for callback in self.callbacks.values())


def _shorthands(spec: Spec, registry: Registry) -> Iterator[Choice]:
    for name, option in SHORTHANDS.items():
        if value := getattr(spec.training, name):
            entry = registry.find("callback", name)
            yield Choice(f"training.{name}", entry, entry.component.options(**{option: value}))


def _names(choices: Sequence[Choice]) -> list[str]:
    """Each component's name, or its slot where the name is taken twice."""
    names = [choice.entry.component.name for choice in choices]
    return [n if names.count(n) == 1 else c.slot for n, c in zip(names, choices, strict=True)]


@contextmanager
def _within(contexts: Iterable[AbstractContextManager[Any]]) -> Iterator[None]:
    with ExitStack() as stack:
        for context in contexts:
            stack.enter_context(context)
        yield
