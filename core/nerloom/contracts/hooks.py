"""The pluggy hooks: two that offer components and converters, and four that observe training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pluggy

from nerloom.contracts.component import Component
from nerloom.contracts.converter import Converter

if TYPE_CHECKING:
    from nerloom.scoring.scores import Scores

hookimpl = pluggy.HookimplMarker("nerloom")
_hookspec = pluggy.HookspecMarker("nerloom")


@dataclass(frozen=True, kw_only=True)
class Run:
    """A training run, as it starts and as it ends."""

    folder: Path
    spec: Mapping[str, Any]
    epochs: int
    steps: int
    """How many steps the whole run has, unless it stops early."""
    steps_done: int
    """More than 0 when the run is resumed."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """One step of the optimiser."""

    number: int
    """Counts from 1 through the whole run."""
    epoch: int
    loss: float
    """Per word."""
    learning_rate: float
    losses: Mapping[str, float] = field(default_factory=dict)
    """The weighted terms of the loss, each by the name of its component."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The scores after an epoch."""

    step: int
    epoch: int
    scores: "Scores"
    """On the dev split."""
    best: bool


@dataclass(frozen=True, kw_only=True)
class Ending:
    """How a run ended."""

    status: Literal["finished", "interrupted", "failed"]
    error: str | None = None
    test: Mapping[str, "Scores"] = field(default_factory=dict)
    """The scores of a finished run on each corpus that has a test split."""


@_hookspec
def nerloom_components() -> Iterable[Component]:
    """Describe the components that this plugin offers."""
    return ()


@_hookspec
def nerloom_converters() -> Mapping[str, Converter]:
    """Offer ways to import and export other libraries' models, by each library's name."""
    return {}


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
def nerloom_run_end(run: Run, ending: Ending) -> None:
    """The run is over, even if by an error or Ctrl-C."""
