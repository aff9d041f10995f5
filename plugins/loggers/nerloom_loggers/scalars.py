"""The numbers that dashboards chart, by name."""

from typing import Any

from nerloom.api import Ending, Evaluation, Step


def of_step(step: Step) -> dict[str, float]:
    """The loss, its terms if it has several, and the rate."""
    terms = {f"train_loss/{name}": loss for name, loss in step.losses.items()}
    values = {"train/loss": step.loss, "train/learning_rate": step.learning_rate}
    return values | terms if len(terms) > 1 else values


def of_evaluation(evaluation: Evaluation) -> dict[str, float]:
    """The dev scores."""
    return _of_scores("dev", evaluation.scores)


def of_ending(ending: Ending) -> dict[str, float]:
    """How the run ended, and the test scores: by corpus, if there are several."""
    values = {f"ended/{ending.status}": 1.0}
    for corpus, scores in ending.test.items():
        values |= _of_scores("test" if len(ending.test) == 1 else f"test_{corpus}", scores)
    return values


def _of_scores(split: str, scores: Any) -> dict[str, float]:
    values = {f"{split}/{name}": getattr(scores, name) for name in ("precision", "recall", "f1")}
    return values | {f"{split}_f1/{label}": counts.f1 for label, counts in scores.labels.items()}
