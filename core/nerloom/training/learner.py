"""A network with its optimiser, on Accelerate: one step at a time."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from torch import Tensor

from nerloom.backends.torch.devices import choose_device, is_out_of_memory, precision_on
from nerloom.errors import NerloomError, log
from nerloom.model.runner import Example
from nerloom.specs.training import TrainingOptions
from nerloom.training.objective import Objective
from nerloom.training.rates import parameter_groups
from nerloom.training.schedule import steps_per_epoch

# The other processes wait while the first downloads and parses, and NCCL allows only ten minutes.
LONGEST_WAIT = timedelta(days=1)

Losses = dict[str, Tensor]


def start_accelerator(device: str, options: TrainingOptions) -> Accelerator:
    """Accelerate, set up for this run alone."""
    where = choose_device(device)
    kind, precision = where.type, precision_on(where, options.precision)
    if precision == "fp16" and kind == "cpu":
        raise NerloomError("training.precision: fp16 needs a GPU. On a CPU, use fp32 or bf16.")
    # Accelerate's state is global, and would refuse a second run with another device or precision.
    AcceleratorState._reset_state(reset_partial_state=not torch.distributed.is_initialized())
    return Accelerator(
        cpu=kind == "cpu",
        mixed_precision=precision if precision in ("bf16", "fp16") else "no",
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),
            InitProcessGroupKwargs(timeout=LONGEST_WAIT),
        ],
    )


class Learner:
    """Takes the optimiser's steps, on one device or several."""

    def __init__(
        self,
        objective: Objective,
        examples: Sequence[Example],
        options: TrainingOptions,
        accelerator: Accelerator,
        epoch_sizes: Sequence[int],
        rate_factors: Mapping[Tensor, float],
    ) -> None:
        self.objective, self.network = objective, (network := objective.network)
        self.examples, self.options, self.accelerator = examples, options, accelerator
        self.callbacks = list(objective.callbacks.values())
        self.epoch_starts = [0, *accumulate(steps_per_epoch(n, options) for n in epoch_sizes)]
        self.steps = self.epoch_starts[-1]
        # A constant divisor weighs every word alike, however long its batch's sentences are.
        words_per_sentence = sum(len(example.first_pieces) for example in examples) / len(examples)
        self.words_per_step = words_per_sentence * options.batch_size * options.accumulate
        network.to(accelerator.device)
        if options.compile:
            for stage in (network.encoder, *network.mixers):
                stage.compile(dynamic=True)
        optimizer = _optimizer(options, parameter_groups(network, options, rate_factors))
        with room_for_weights():
            self.wrapped, self.optimizer = accelerator.prepare(objective, optimizer)
            for callback in self.callbacks:
                callback.network, callback.steps, callback.step = network, self.steps, 0
                callback.start()
        self.wrapped.train()  # every module, as a pretrained one may have come in eval mode
        self.most_pieces = math.inf
        """What fits in memory at once, as far as is known."""

    def step(self, number: int, batches: Sequence[Sequence[int]], rate_factor: float) -> Losses:
        """Learn from some batches, never waiting for the device. Returns the losses per word."""
        accelerator = self.accelerator
        # Seeding each step lets a resumed run draw the same dropout with no saved random state.
        rng = random.Random(f"{self.options.seed} {number} {accelerator.process_index}")
        _seed(rng.getrandbits(32), accelerator.device)
        if not self.network.training:  # it has tagged since
            self.wrapped.train()
        for callback in self.callbacks:
            callback.step = number + 1
        totals = None
        while totals is None:
            totals = self._gradients(batches)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_factor
        with room_for_weights():  # Adam makes its two moments in its first step
            most = self.options.clip or math.inf
            norm = accelerator.clip_grad_norm_(self.network.parameters(), most)
            self.optimizer.step()
        for callback in self.callbacks:
            callback.after_step()
        words = sum(len(self.examples[index].first_pieces) for batch in batches for index in batch)
        losses = accelerator.reduce(torch.stack(list(totals.values())), "sum") / words
        if not accelerator.scaler:  # in fp16 an overflow is routine: the scaler skips that step
            losses = losses.where(norm.isfinite(), math.nan)
        return dict(zip(totals, losses, strict=True))

    def _gradients(self, batches: Sequence[Sequence[int]]) -> Losses | None:
        """The summed losses; None if memory ran out, so that the batches now come in parts."""
        accelerator = self.accelerator
        rank, world = accelerator.process_index, accelerator.num_processes
        self.optimizer.zero_grad()
        totals: Losses = {}
        parts = [part for batch in batches for part in self._parts(batch)]
        for part in parts:
            # A process with no share still has to join in the exchange of gradients.
            share = part[rank::world]
            examples = [self.examples[index] for index in share or part[:1]]
            try:
                losses = self._learn(examples, bool(share), last=part is parts[-1])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                self._shrink(part)
                return None
            totals |= {name: totals.get(name, 0) + loss.float() for name, loss in losses.items()}
        return totals

    def _learn(self, examples: Sequence[Example], counts: bool, *, last: bool) -> Losses:
        """Add up the gradients of every pass over a batch. Returns the losses of the first."""
        accelerator, batch = self.accelerator, self.network.collate(examples)
        passes, results = self.objective.passes(), []
        for number, context in enumerate(passes, 1):
            exchange = last and number == len(passes)
            with context, nullcontext() if exchange else accelerator.no_sync(self.wrapped):
                losses = self.wrapped(batch)
                loss = sum(losses.values()) * counts
                accelerator.backward(loss * accelerator.num_processes / self.words_per_step)
            results.append({name: loss.detach() * counts for name, loss in losses.items()})
        return results[0]

    def _parts(self, batch: Sequence[int]) -> list[Sequence[int]]:
        if len(batch) == 1 or self._pieces(batch) <= self.most_pieces:
            return [batch]
        return [*self._parts(batch[: len(batch) // 2]), *self._parts(batch[len(batch) // 2 :])]

    def _pieces(self, batch: Sequence[int]) -> int:
        return len(batch) * max(self.examples[index].cost for index in batch)

    def _shrink(self, batch: Sequence[int]) -> None:
        # Several processes would fall out of step if one of them split its batch.
        if len(batch) == 1 or self.accelerator.num_processes > 1:
            raise NerloomError(
                "the device ran out of memory. Lower training.batch_size and raise "
                "training.accumulate, or choose a smaller model."
            )
        self.most_pieces = self._pieces(batch) * 3 // 4
        log.warning(f"out of memory: batches now pass in parts of {self.most_pieces:,} pieces.")

    def state(self) -> dict[str, Any]:
        """All that a checkpoint needs of it."""
        return {name: holder.state_dict() for name, holder in self._stateful().items()}

    def restore(self, state: dict[str, Any]) -> None:
        """Resume from what `state` gave."""
        for name, holder in self._stateful().items():
            if name in state:
                holder.load_state_dict(state[name])

    def _stateful(self) -> dict[str, Any]:
        scaler = {"scaler": self.accelerator.scaler} if self.accelerator.scaler else {}
        own = {"network": self.network, "optimizer": self.optimizer}
        return own | scaler | self.objective.callbacks


def _optimizer(options: TrainingOptions, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
    given = options.optimizer
    arguments: dict[str, Any] = {"name": given} if isinstance(given, str) else dict(given)
    name = arguments.pop("name")
    classes = {key.lower(): getattr(torch.optim, key) for key in torch.optim.__all__}
    if name in ("adam", "adamw"):
        arguments.setdefault("fused", True)
    try:
        return classes[name](groups, **arguments)
    except (TypeError, ValueError, LookupError) as error:
        raise NerloomError(f"training.optimizer: {error}") from None


@contextmanager
def room_for_weights() -> Iterator[None]:
    """Around work whose memory follows from the model's size, so that no smaller batch helps."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise NerloomError(
            "the device ran out of memory for the weights and the optimiser's state. Train fewer "
            "weights, as a transformer does with `lora: 8`, or choose a smaller model."
        ) from None


def _seed(seed: int, device: torch.device) -> None:
    """Unlike `torch.manual_seed`, which stores a traceback on each call for every absent GPU."""
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.get_device_module(device).manual_seed(seed)
