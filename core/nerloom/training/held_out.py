"""Scores and calibration on the dev and test splits, whose documents have their words already."""

from collections import defaultdict
from collections.abc import Mapping

from nerloom.documents.labels import keep_labels
from nerloom.model.evaluating import held_against, predictions
from nerloom.model.pipeline import Steps, labels_of
from nerloom.scoring.calibration import Calibration, Outcome
from nerloom.scoring.scores import Evaluation, Scores, compare, outcomes
from nerloom.training.data import TrainingData


def evaluations(data: TrainingData, split: str, steps: Steps) -> dict[str, Evaluation]:
    """One for each corpus that holds the split out."""
    documents, on_dev = data.held_out(split), data.train_on_dev
    return {
        name: held_against(gold, predictions(steps, documents[name]), steps, trained_on_dev=on_dev)
        for name, gold in data.gold(split, labels_of(steps)).items()
    }


def dev_scores(data: TrainingData, steps: Steps) -> Scores | None:
    """Over all the corpora together."""
    each = list(evaluations(data, "dev", steps).values())
    if len(each) <= 1:
        return each[0].scores if each else None
    gold = [document for evaluation in each for document in evaluation.gold]
    predicted = [document for evaluation in each for document in evaluation.predicted]
    return compare(gold, predicted, trained_on_dev=False)


def calibrate(
    data: TrainingData, steps: Steps, priors: Mapping[str, Calibration]
) -> dict[str, Calibration]:
    """A line for each label. One that has a base model's stays near it; the others share one."""
    found: dict[str, list[Outcome]] = defaultdict(list)
    labels = labels_of(steps)
    for evaluation in evaluations(data, "dev", steps).values():
        for label in labels:
            predicted = [keep_labels(document, [label]) for document in evaluation.predicted]
            found[label] += outcomes(evaluation.gold, predicted, strict=False)
    lines = {label: prior for label, prior in priors.items() if label in labels}
    lines |= {k: Calibration.fit(found[k], prior) for k, prior in lines.items() if found[k]}
    others = [label for label in labels if label not in lines]
    if shared := [outcome for label in others for outcome in found[label]]:
        lines |= dict.fromkeys(others, Calibration.fit(shared))
    return lines
