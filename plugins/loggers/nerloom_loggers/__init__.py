"""Loggers: observers of training."""

from collections.abc import Iterator

from pydantic import PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class ProgressOptions(Options):
    """A progress bar with the time left, and a line for each epoch, on standard error."""


class MetricsOptions(Options):
    """Writes the loss, the rate and the dev scores to `metrics.jsonl` in the model's folder."""

    every: PositiveInt = 1
    """Steps between records."""


class TensorBoardOptions(Options):
    """Writes the loss, the rate and the dev scores for TensorBoard."""

    folder: str = "tensorboard"
    """Inside the model's folder, unless it is absolute."""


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
