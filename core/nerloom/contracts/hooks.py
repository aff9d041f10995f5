"""The pluggy hooks: one that offers components, and four that observe training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pluggy

from nerloom.contracts.component import Component
from nerloom.scoring.scores import Scores

hookimpl = pluggy.HookimplMarker("nerloom")
_hookspec = pluggy.HookspecMarker("nerloom")


@dataclass(frozen=True, kw_only=True)
class Run:
    folder: Path
    spec: Mapping[str, Any]
    epochs: int
    steps: int
    """How many steps the whole run has, unless it stops early."""
    steps_done: int
    """More than 0 when the run is resumed."""


@dataclass(frozen=True, kw_only=True)
class Step:
    number: int
    """Counts from 1 through the whole run."""
    epoch: int
    loss: float
    """Per word."""
    learning_rate: float


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    step: int
    epoch: int
    scores: Scores
    """On the dev split."""
    best: bool


@_hookspec
def nerloom_components() -> Iterable[Component]:
    """Describe the components that this plugin offers."""
    return ()


@_hookspec
def nerloom_run_start(run: Run) -> None:
    """Training is about to take its first step, or to resume."""


@_hookspec
def nerloom_step(step: Step) -> None:
    """The optimiser has taken a step."""


@_hookspec
def nerloom_evaluation(evaluation: Evaluation) -> None:
    """An epoch has ended and the dev split has been scored."""


@_hookspec
def nerloom_run_end(run: Run) -> None:
    """Training has stopped, even if by an error or Ctrl-C."""
