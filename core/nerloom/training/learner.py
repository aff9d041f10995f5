"""A network with its optimiser, on Accelerate: one step at a time."""

import math
import random
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState

from nerloom.errors import NerloomError
from nerloom.model.devices import choose_device
from nerloom.model.network import Example, Network
from nerloom.specs.training import TrainingOptions


def start_accelerator(device: str, options: TrainingOptions) -> Accelerator:
    kind, precision = choose_device(device).type, options.precision
    if precision == "auto" and kind == "cuda":
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    if precision == "fp16" and kind == "cpu":
        raise NerloomError("training.precision: fp16 needs a GPU. On a CPU, use fp32 or bf16.")
    # Accelerate's state is global, and would refuse a second run with another device or precision.
    AcceleratorState._reset_state(reset_partial_state=not torch.distributed.is_initialized())
    return Accelerator(
        cpu=kind == "cpu",
        mixed_precision=precision if precision in ("bf16", "fp16") else "no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


class Learner:
    def __init__(
        self,
        network: Network,
        examples: Sequence[Example],
        options: TrainingOptions,
        accelerator: Accelerator,
    ) -> None:
        self.network, self.examples, self.options = network, examples, options
        self.accelerator = accelerator
        # A constant divisor weighs every word alike, however long its batch's sentences are.
        words_per_sentence = sum(len(example.first_pieces) for example in examples) / len(examples)
        self.words_per_step = words_per_sentence * options.batch_size * options.accumulate
        network.to(accelerator.device)
        optimizer = torch.optim.AdamW(_parameter_groups(network, options), fused=True)
        self.wrapped, self.optimizer = accelerator.prepare(network, optimizer)

    def step(self, number: int, batches: Sequence[Sequence[int]], rate_factor: float) -> float:
        """Learn from some batches. Returns the loss per word; NaN if the weights were spared."""
        accelerator = self.accelerator
        rank, world = accelerator.process_index, accelerator.num_processes
        # Seeding each step lets a resumed run draw the same dropout with no saved random state.
        _seed(
            random.Random(f"{self.options.seed} {number} {rank}").getrandbits(32),
            accelerator.device,
        )
        self.wrapped.train()
        self.optimizer.zero_grad()
        total = torch.zeros((), device=accelerator.device)
        for batch in batches:
            # A process with no share still has to join in the exchange of gradients.
            share = batch[rank::world]
            examples = [self.examples[index] for index in share or batch[:1]]
            with nullcontext() if batch is batches[-1] else accelerator.no_sync(self.wrapped):
                loss = self.wrapped(self.network.collate(examples)) * bool(share)
                accelerator.backward(loss * world / self.words_per_step)
            total += loss.detach()
        norm = accelerator.clip_grad_norm_(self.network.parameters(), self.options.clip or math.inf)
        total = accelerator.reduce(total, "sum")
        # In fp16 an overflowing gradient is routine: the scaler skips that step and adapts.
        if not total.isfinite() or not (accelerator.scaler or norm.isfinite()):
            return math.nan
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_factor
        self.optimizer.step()
        words = sum(len(self.examples[index].first_pieces) for batch in batches for index in batch)
        return total.item() / words

    def state(self) -> dict[str, Any]:
        return {name: holder.state_dict() for name, holder in self._stateful().items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, holder in self._stateful().items():
            if name in state:
                holder.load_state_dict(state[name])

    def _stateful(self) -> dict[str, Any]:
        scaler = {"scaler": self.accelerator.scaler} if self.accelerator.scaler else {}
        return {"network": self.network, "optimizer": self.optimizer, **scaler}


def _seed(seed: int, device: torch.device) -> None:
    """Unlike `torch.manual_seed`, which stores a traceback on each call for every absent GPU."""
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.get_device_module(device).manual_seed(seed)


def _parameter_groups(network: Network, options: TrainingOptions) -> list[dict[str, Any]]:
    pretrained = {
        id(weight) for stage in network.stages for weight in stage.pretrained_parameters()
    }
    groups: dict[tuple[float | None, float], list[torch.nn.Parameter]] = {}
    for weight in network.parameters():
        if weight.requires_grad:
            is_new = id(weight) not in pretrained
            rate = options.learning_rate if is_new else options.pretrained_learning_rate
            decay = options.weight_decay if weight.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(weight)
    return [
        {"params": weights, "peak": rate, "weight_decay": decay}
        for (rate, decay), weights in groups.items()
    ]
