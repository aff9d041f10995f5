"""A live bar on a terminal; elsewhere, such as in a cluster's log, a line each minute."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from nerloom.api import Evaluation, Logger, Run, Step, hookimpl

SECONDS_BETWEEN_LINES = 60


class ProgressBar(Logger):
    """Shows how far the run has come, and the time left."""

    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        self.run = run
        self.started = self.last_line = time.monotonic()
        self.console = Console(stderr=True, highlight=False)
        self.bar = Progress(
            "{task.description}",
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            "left",
            console=self.console,
            transient=True,
            speed_estimate_period=300,
            disable=not (self.console.is_terminal or self.console.is_jupyter),
        )
        self.task = self.bar.add_task("starting", total=run.steps, completed=run.steps_done)
        self.bar.start()

    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        state = f"epoch {step.epoch}/{self.run.epochs}, loss {step.loss:.4f}"
        self.bar.update(self.task, completed=step.number, description=state)
        if self.bar.disable and time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            self._line(state, step.number)

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        f1 = f"dev F1 {100 * evaluation.scores.f1:.2f}{' (best)' if evaluation.best else ''}"
        self._line(f"epoch {evaluation.epoch}/{self.run.epochs}, {f1}", evaluation.step)

    @hookimpl
    def nerloom_run_end(self) -> None:
        if not self.bar.disable:
            self.bar.stop()

    def _line(self, state: str, step: int) -> None:
        self.last_line = time.monotonic()
        pace = (self.last_line - self.started) / (step - self.run.steps_done)
        self.console.print(
            f"{state}, {timedelta(seconds=round(pace * (self.run.steps - step)))} left"
        )
