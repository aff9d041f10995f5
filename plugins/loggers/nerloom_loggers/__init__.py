"""Loggers: observers of training."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, JsonValue, PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class ProgressOptions(Options):
    """A progress bar with the time left, and a line for each epoch, on standard error."""


class MetricsOptions(Options):
    """Writes each loss, the rate and the dev scores to `metrics.jsonl` in the model's folder."""

    every: PositiveInt = 1
    """Steps between records."""


class TensorBoardOptions(Options):
    """Writes the loss, the rate and the dev scores for TensorBoard."""

    folder: str = "tensorboard"
    """Inside the model's folder, unless it is absolute."""


class TrackerOptions(Options):
    """Sends the spec, the loss, the dev and test scores, and how the run ended to an experiment
    tracker. Its own package must be installed, and its own environment variables apply."""

    service: Literal[
        "mlflow", "wandb", "aim", "clearml", "comet_ml", "dvclive", "swanlab", "trackio"
    ] = "mlflow"
    """Accelerate's name for the tracker."""
    project: str = "nerloom"
    """The project, or MLflow's experiment."""
    settings: dict[str, JsonValue] = Field({})
    """Passed on to it, such as MLflow's `run_name` or W&B's `entity`. They are saved with the
    model, so put no key here."""
    every: PositiveInt = 10
    """Steps between records of the loss."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    yield Component("logger", "progress", "nerloom_loggers.progress:ProgressBar", ProgressOptions)
    yield Component("logger", "metrics", "nerloom_loggers.metrics:MetricsLog", MetricsOptions)
    yield Component(
        "logger",
        "tensorboard",
        "nerloom_loggers.tensorboard:TensorBoard",
        TensorBoardOptions,
        extra="tensorboard",
    )
    yield Component("logger", "tracker", "nerloom_loggers.tracker:Tracker", TrackerOptions)
