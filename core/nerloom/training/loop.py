"""Epochs and steps, with checkpoints, the choice of the best epoch, and early stopping."""

import math
import pickle
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from accelerate.utils import broadcast_object_list

from nerloom.contracts.hooks import Ending, Evaluation, Run, Step
from nerloom.errors import NerloomError, log
from nerloom.model.folder import saving
from nerloom.model.runner import Example
from nerloom.registry import Observers
from nerloom.scoring.scores import Scores
from nerloom.training.learner import Learner, Losses
from nerloom.training.schedule import epoch_steps, rate_factor
from nerloom.training.workspace import Workspace

# Reading a loss makes the host wait for a GPU, so the losses are read this many at a time.
STEPS_AHEAD = 20


@dataclass
class Progress:
    step: int = 0
    best_epoch: int = 0
    dev: dict[str, Any] | None = None
    """The scores of the best epoch."""
    dev_f1: list[float] = field(default_factory=list)
    """After each epoch."""
    seconds: float = 0.0
    """Spent in training steps."""
    stopped: bool = False
    """By a callback."""


class Loop:
    """The state of a run between its steps. It starts from the workspace's checkpoint, if any."""

    def __init__(self, learner: Learner, workspace: Workspace, observers: Observers | None) -> None:
        self.learner, self.workspace, self.options = learner, workspace, learner.options
        self.observers = observers
        """None on every process but the main one."""
        self.epoch_starts, self.steps = learner.epoch_starts, learner.steps
        self.progress = self._restored()

    @contextmanager
    def observed(self, spec: dict[str, Any]) -> Iterator[dict[str, Scores]]:
        """Tell the observers how the run starts and ends. Yields a place for the test scores."""
        run = Run(
            folder=self.workspace.path,
            spec=spec,
            epochs=self.options.epochs,
            steps=self.steps,
            steps_done=self.progress.step,
        )
        self._tell("nerloom_run_start", run=run)
        test: dict[str, Scores] = {}
        ending = Ending(status="interrupted")
        try:
            yield test
            ending = Ending(status="finished", test=test)
        except Exception as error:
            ending = Ending(status="failed", error=str(error))
            raise
        finally:
            self._tell("nerloom_run_end", run=run, ending=ending)

    def remaining_epochs(self) -> Iterator[int]:
        """Counted from 1, until the last or until early stopping."""
        patience = self.options.patience
        first = bisect_right(self.epoch_starts, self.progress.step)
        for epoch in range(first, self.options.epochs + 1):
            if self.progress.stopped:
                log.info(f"stopping early: a callback asked to, at step {self.progress.step:,}")
                return
            if patience and epoch - 1 - self.progress.best_epoch >= patience:
                log.info(f"stopping early: epoch {self.progress.best_epoch} is still the best")
                return
            yield epoch

    def train_epoch(self, epoch: int, examples: Sequence[Example]) -> None:
        options, progress = self.options, self.progress
        self.learner.examples = examples
        steps = epoch_steps([example.n_pieces for example in examples], options, epoch)
        saved_at = began = time.monotonic()
        on_cpu = self.learner.accelerator.device.type == "cpu"
        unread: list[tuple[Losses, float]] = []
        for batches in steps[progress.step - self.epoch_starts[epoch - 1] :]:
            number = progress.step + len(unread)
            factor = rate_factor(number, self.steps, options)
            losses = self.learner.step(number, batches, factor)
            unread.append((losses, factor * options.learning_rate))
            ends_epoch = self._asked_to_stop() or batches is steps[-1]
            if not (ends_epoch or len(unread) == STEPS_AHEAD or on_cpu):
                continue
            read = [({k: loss.item() for k, loss in each.items()}, rate) for each, rate in unread]
            progress.seconds += time.monotonic() - began
            unread.clear()
            self._record_steps(read, epoch)
            if ends_epoch:  # saved only with its evaluation, which a resume must not skip
                break
            if time.monotonic() - saved_at >= 60 * options.checkpoint_minutes:
                self.checkpoint()
                saved_at = time.monotonic()
            began = time.monotonic()
        if not all(weight.isfinite().all() for weight in self.learner.network.parameters()):
            raise self._diverged()

    def _record_steps(self, read: list[tuple[dict[str, float], float]], epoch: int) -> None:
        for losses, rate in read:
            if not math.isfinite(loss := sum(losses.values())):
                raise self._diverged()
            number = self.progress.step = self.progress.step + 1
            step = Step(number=number, epoch=epoch, loss=loss, losses=losses, learning_rate=rate)
            self._tell("nerloom_step", step=step)

    def _asked_to_stop(self) -> bool:
        if callbacks := self.learner.callbacks:  # every process follows the main one's
            asked = any(callback.should_stop for callback in callbacks)
            self.progress.stopped |= broadcast_object_list([asked])[0]
        return self.progress.stopped

    def record_epoch(self, epoch: int, dev: Scores | None) -> bool:
        """Returns whether this is the best epoch so far. Without a dev split, the latest is."""
        progress = self.progress
        # Every process follows the main one's scores, so that all stop together.
        scores: Scores | None = broadcast_object_list([dev])[0]
        best = scores is None or progress.dev is None or scores.f1 > progress.dev["f1"]
        progress.dev_f1 += [scores.f1] if scores else []
        if best:
            progress.best_epoch, progress.dev = epoch, scores.as_dict() if scores else None
        if scores:
            evaluation = Evaluation(step=progress.step, epoch=epoch, scores=scores, best=best)
            self._tell("nerloom_evaluation", evaluation=evaluation)
            for callback in self.learner.callbacks:
                callback.after_evaluation(evaluation)
            self._asked_to_stop()
        return best

    def _diverged(self) -> NerloomError:
        epoch = self.progress.best_epoch
        kept = f"{self.workspace.path} keeps the model of epoch {epoch}. " if epoch else ""
        return NerloomError(
            f"the loss is not finite at step {self.progress.step + 1}, so the run stopped. {kept}"
            "Lower training.learning_rate, or set training.precision=fp32."
        )

    def _tell(self, hook: str, **event: object) -> None:
        if self.observers:
            self.observers.tell(hook, **event)

    def checkpoint(self) -> None:
        if self.learner.accelerator.is_main_process:
            with saving(self.workspace.checkpoint) as draft:
                torch.save({"progress": asdict(self.progress), **self.learner.state()}, draft)

    def _restored(self) -> Progress:
        path = self.workspace.checkpoint
        if not path.exists():
            return Progress()
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise NerloomError(f"{path}: damaged. Start again with --overwrite.") from error
        self.learner.restore(state)
        log.info(f"resuming after step {state['progress']['step']:,}")
        return Progress(**state["progress"])
