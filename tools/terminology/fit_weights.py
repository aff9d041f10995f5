"""Fits the weights by which the `dictionary` linker scores its candidates.

    python tools/terminology/fit_weights.py

It reads only the train splits that `CORPORA` names. Each fifth of the documents is linked with what
the rest teach, and all with the terminology alone. The weights make the gold ids likeliest.
"""

import json
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, product
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import nerloom
from nerloom.api import Document, Setup
from nerloom.data.corpora import Corpus
from nerloom_terminology import DictionaryOptions
from nerloom_terminology.dictionary.linker import Dictionary, fitted_on
from nerloom_terminology.dictionary.weighing import OWN, WEIGHTS, Candidate, Evidence, Weights
from nerloom_terminology.index import store

CORPORA = {
    "Disease": ["bc5cdr-pubtator"],
    "Chemical": ["bc5cdr-pubtator"],
    "Gene": ["biored"],
    "Species": ["biored", "species-800-pubtator"],
}
FOLDS = 5
# Which candidates are gathered depends on the weights, so fitting is repeated.
ROUNDS = 2
START = {
    "seen": 3, "listed: preferred": 3, "listed: synonym": 3, "listed: related": 2,
    "rewritten": 2, "near": -6, "near: both shares": 6,
}  # fmt: skip
DECAY = 0.3
# A user's terminology is taken to have one in so many of the concepts that a text mentions.
PARTS = 4

Case = tuple[list[Candidate], list[bool]]
"""A name's candidates, and which of them are right."""


def main() -> None:
    """Genes and species have few examples, so they start from the cautious weights."""
    weights, found = {}, {}
    for label in ("Disease", "Chemical"):
        weights[label], found[label] = fit_label(label, START)
    weights[OWN] = fit(list(thinned(found["Disease"] + found["Chemical"])), START)
    for label in ("Gene", "Species"):
        weights[label], _ = fit_label(label, weights[OWN])
    splits = {label: [f"{name}, train" for name in names] for label, names in CORPORA.items()}
    record = {"fitted on": splits | {OWN: splits["Disease"]}, "weights": weights}
    WEIGHTS.write_text(json.dumps(record, indent=1) + "\n", "utf-8")


def fit_label(label: str, prior: Evidence) -> tuple[Evidence, list[Case]]:
    """The weights, and the cases that they were fitted on."""
    documents = [
        replace(document, entities=[e for e in document.entities if e.label == label])
        for corpus in CORPORA[label]
        for document in Corpus.find(corpus).read("train", nerloom.Reader())
    ]
    folds = [(documents, fitted_on({}, []))]
    for fold in range(FOLDS):
        rest = [document for number, document in enumerate(documents) if number % FOLDS != fold]
        folds.append((documents[fold::FOLDS], fitted_on({}, rest)))
    weights = prior
    for _ in range(ROUNDS):
        found = [case for held, fitted in folds for case in cases(label, held, fitted, weights)]
        weights = fit(found, prior)
    return weights, found


def cases(
    label: str, documents: Sequence[Document], fitted: Any, weights: Evidence
) -> Iterator[Case]:
    """One for each name of a document, unless its gold is a retired id or a non-human gene."""
    linker = Dictionary(DictionaryOptions(), Setup(fitted=fitted))
    lexicon = linker.lexicons[label]
    lexicon.weights = Weights(weights)
    [namespace] = store.bundled().namespaces[label]
    for document in documents:
        reading = linker.readings(document).get(label)
        for name, concepts in dict.fromkeys((e.text, e.concepts) for e in document.entities):
            gold = {f"{namespace}:{concept.id}" for concept in concepts}
            is_fair = label == "Species" or all(map(lexicon.name_of, gold))
            if reading and is_fair and (candidates := list(reading.candidates(name))):
                yield candidates, [set(candidate.ids) == gold for candidate in candidates]


def thinned(cases: Iterable[Case]) -> Iterator[Case]:
    """The cases as they would be with a terminology that has only some of the concepts."""
    for (candidates, flags), part in product(cases, range(PARTS)):
        kept = [all(crc32(id.encode()) % PARTS == part for id in c.ids) for c in candidates]
        if any(kept):
            yield list(compress(candidates, kept)), list(compress(flags, kept))


def fit(cases: Sequence[Case], prior: Evidence) -> Evidence:
    """Maximises the chance of the right candidates, or of none where none is right."""
    rows = [dict(ChainMap(*map(dict, c.evidence))) for found, _ in cases for c in found]
    kinds = sorted({kind for row in rows for kind in row} | set(prior))
    evidence = np.array([[row.get(kind, 0) for kind in kinds] for row in rows], float)
    owner = np.repeat(np.arange(len(cases)), [len(found) for found, _ in cases])
    right = np.concatenate([flags for _, flags in cases])
    none_is_right = np.bincount(owner, right) == 0
    centre = np.array([prior.get(kind, 0) for kind in kinds], float)

    def loss_and_slope(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds, drift = np.exp(evidence @ weights), weights - centre
        of_all = 1 + np.bincount(owner, odds)
        of_right = none_is_right + np.bincount(owner, odds * right)
        loss = np.log(of_all / of_right).sum() + DECAY * drift @ drift
        slope = (odds / of_all[owner] - odds * right / of_right[owner]) @ evidence
        return loss, slope + 2 * DECAY * drift

    found = minimize(loss_and_slope, centre, jac=True, method="L-BFGS-B").x
    return dict(zip(kinds, found.round(2).tolist(), strict=True))


if __name__ == "__main__":
    main()
