"""The discontinuous decoder beside the span decoder, on brat files of the Chia corpus.

python benchmarks/discontinuous.py FOLDER OUT

Gaps are rare, so each third of the trials is tagged in turn by a model of the other two.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import nerloom

FOLDS, RESAMPLES = 3, 2000
# Chia's other labels mark scopes, logic, and criteria that its annotators could not represent.
LABELS = {
    *("Condition", "Device", "Drug", "Measurement", "Observation"),
    *("Person", "Procedure", "Qualifier", "Temporal", "Value"),
}
SPEC = {
    "encoder": {"name": "transformer", "model": "google/bert_uncased_L-2_H-128_A-2"},
    "decoder": {"name": "span", "hidden": 64, "max_width": 12},
    "loggers": [],
    "training": {
        "epochs": 15,
        "batch_size": 16,
        "learning_rate": 3e-3,
        "pretrained_learning_rate": 1e-3,
    },
}


def trials_in(folder):
    """The inclusion and exclusion criteria of each trial."""
    trials = {}
    for document in nerloom.read(folder):
        entities = [entity for entity in document.entities if entity.label in LABELS]
        trial = document.id.split("_")[0]
        trials.setdefault(trial, []).append(replace(document, entities=entities))
    return [trials[name] for name in sorted(trials)]


def mentions(documents, *, gapped):
    return {
        (document.id, entity.ranges, entity.label)
        for document in documents
        for entity in document.entities
        if bool(entity.fragments) == gapped
    }


def counts(gold, tagged):
    """Correct, predicted and gold mentions: those with gaps, then those without."""
    pairs = [(mentions(gold, gapped=g), mentions(tagged, gapped=g)) for g in (True, False)]
    return [(len(wanted & found), len(found), len(wanted)) for wanted, found in pairs]


def cross_validated(decoder, trials, out):
    """[trials, 2, 3]"""
    rows = []
    for fold in range(FOLDS):
        train = [d for number, trial in enumerate(trials) if number % FOLDS != fold for d in trial]
        spec = SPEC | {"decoder": SPEC["decoder"] | {"name": decoder}}
        model = nerloom.train(
            spec,
            train=train,
            out=out / f"{decoder}-{fold}",
            overrides={"training.seed": fold},
            resume=True,
        )
        rows += [counts(trial, model.tag(trial)) for trial in trials[fold::FOLDS]]
    return np.array(rows)


def f1(rows):
    """Of all the trials, then of each resample of them. The resamples are the same in each call."""
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    correct, predicted, gold = np.vstack([rows.sum(0), rows[draws].sum(1)]).T
    return 200 * correct / (predicted + gold)


def with_interval(values):
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:.1f} [{low:.1f}, {high:.1f}]"


def main(folder, out):
    trials, overall = trials_in(folder), {}
    for decoder in ("discontinuous", "span"):
        rows = cross_validated(decoder, trials, out)
        overall[decoder] = f1(rows.sum(1))
        for name, part in {"gaps": rows[:, 0], "no gaps": rows[:, 1], "all": rows.sum(1)}.items():
            correct, predicted, gold = part.sum(0)
            found = f"{correct} correct of {predicted} predicted and {gold} gold"
            print(f"{decoder}, {name}: {found}; F1 {with_interval(f1(part))}", flush=True)
    print("difference in all:", with_interval(overall["discontinuous"] - overall["span"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
