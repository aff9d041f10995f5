"""Weights & Biases, MLflow and the like, through Accelerate's trackers."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

from nerloom.api import Ending, Evaluation, Logger, NerloomError, Run, Setup, Step, hookimpl
from nerloom_loggers import TrackerOptions
from nerloom_loggers.scalars import of_ending, of_evaluation, of_step


class Tracker(Logger):
    """Each start of training, a resumed one too, is one run of the service."""

    def __init__(self, options: TrackerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        if options.service not in map(str, get_available_trackers()):
            raise NerloomError(f"the logger 'tracker' needs: pip install {options.service}")

    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        kind = LOGGER_TYPE_TO_CLASS[self.options.service]
        self.tracker = kind(self.options.project, **self.options.settings)
        self.tracker.start()
        settings = {_safe_name(path): value for path, value in _flat(run.spec)}
        self.tracker.store_init_configuration({"folder": str(run.folder), **settings})
        self.last_step = run.steps_done

    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        self.last_step = step.number
        if step.number % self.options.every == 0:
            self._log(of_step(step))

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        self._log(of_evaluation(evaluation))

    @hookimpl
    def nerloom_run_end(self, ending: Ending) -> None:
        try:
            self._log(of_ending(ending))
        finally:
            self._finish(ending.status)

    def _log(self, values: Mapping[str, float]) -> None:
        named = {_safe_name(name): value for name, value in values.items()}
        self.tracker.log(named, step=self.last_step)

    def _finish(self, status: str) -> None:
        """Accelerate would mark every run as a success."""
        if status == "finished" or self.options.service not in ("mlflow", "wandb"):
            self.tracker.finish()
        elif self.options.service == "wandb":
            self.tracker.tracker.finish(exit_code=1)
        else:
            import mlflow

            mlflow.end_run("KILLED" if status == "interrupted" else "FAILED")


def _safe_name(name: str) -> str:
    """Names hold labels and corpora. MLflow takes only a normal path, of few kinds of character."""
    parts = re.sub(r"[^\w/. -]", "_", name).split("/")
    return "/".join(part for part in parts if part.strip("."))


def _flat(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting under its path, as `--set` writes it."""
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, Mapping) and path != "labels":
        for key, inner in value.items():
            yield from _flat(inner, f"{path}.{key}" if path else key)
    else:
        yield path, value
