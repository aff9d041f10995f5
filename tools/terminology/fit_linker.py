"""Fits what the `dictionary` linker learns from the public corpora, in about a minute.

    python tools/terminology/fit_linker.py bc8-machine-labelled.pubtator.gz [--weights]

It writes the learned ids of `biomedical-full`, and perhaps the weights by which a gene is chosen.
It reads train splits only, without the documents that stand in any corpus's dev or test split.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import nerloom
from nerloom.api import Document, Setup
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import relabel
from nerloom.model.folder import BUNDLED
from nerloom_terminology import DictionaryOptions
from nerloom_terminology.dictionary import genes
from nerloom_terminology.dictionary.abbreviations import long_forms
from nerloom_terminology.dictionary.fitting import fitted_on
from nerloom_terminology.dictionary.linker import Dictionary
from nerloom_terminology.index.keys import key_of

FITTED = BUNDLED / "biomedical-full" / "components" / "fitted.json"
CORPORA = [
    "biored", "bc5cdr-pubtator", "ncbi-disease-pubtator", "nlm-gene", "gnormplus",
    "species-800-pubtator", "bioid-cell-lines",
]  # fmt: skip
LABELS = {
    **dict.fromkeys(["FamilyName", "GeneOrGeneProduct"], "Gene"),
    **dict.fromkeys(["SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"], "Disease"),
    "DiseaseOrPhenotypicFeature": "Disease",
    "ChemicalEntity": "Chemical",
    "OrganismTaxon": "Species",
}
FOLDS = 4
DECAY = 0.5

Case = tuple[Sequence[Mapping[str, float]], list[bool], float]
"""The evidence for each of a mention's candidates, which of them are right, and its weight."""


def training_documents(machine_labelled: Sequence[Path]) -> tuple[list[Document], list[Document]]:
    """The gold and the others. Titles tell which others are held out, as their ids may differ."""
    corpora, reader = list(map(Corpus.find, CORPORA)), nerloom.Reader()
    held_out = [d for c in corpora for split in ("dev", "test") for d in c.read(split, reader)]
    ids, titles = {d.id for d in held_out}, set(map(_title, held_out))
    gold = [d for corpus in corpora for d in corpus.read("train", reader) if d.id not in ids]
    others = [d for path in machine_labelled for d in nerloom.read(path) if _title(d) not in titles]
    return [relabel(d, LABELS) for d in gold], [relabel(d, LABELS) for d in others]


def fitted_with_gaps_filled(gold: Sequence[Document], others: Sequence[Document]) -> dict[str, Any]:
    """A machine's ids count only for names that the gold lacks, and that several documents have."""
    fitted = fitted_on({}, gold)
    for label, votes in fitted_on({}, others)["learned"].items():
        repeated = {key: own for key, own in votes.items() if sum(n for *_, n in own) >= 2}
        fitted["learned"][label] = repeated | fitted["learned"][label]
    return fitted


def _title(document: Document) -> str:
    return key_of(document.text[:100])[:60]


def gene_cases(documents: Sequence[Document]) -> Iterator[Case]:
    """Each part is linked with what the others teach, and one also with nothing learned."""
    parts = [crc32(document.id.encode()) % FOLDS for document in documents]
    for part in range(FOLDS):
        held_out = [d for d, own in zip(documents, parts, strict=True) if own == part]
        others = [d for d, own in zip(documents, parts, strict=True) if own != part]
        for taught in [others, []] if part == 0 else [others]:
            linker = Dictionary(DictionaryOptions(), Setup(fitted=fitted_on({}, taught)))
            for document in held_out:
                yield from _cases(linker, document)


def _cases(linker: Dictionary, gold: Document) -> Iterator[Case]:
    mentions = [entity for entity in gold.entities if entity.label == "Gene"]
    if not any(mention.concepts for mention in mentions):
        return
    others = [e.linked_to(()) for e in gold.entities if e.label in ("Species", "CellLine")]
    linked = linker.link(replace(gold, entities=others)).entities
    reading = linker.gene_reading(gold.text, mentions, long_forms(gold), linked)
    counts = Counter(
        (reading.place_of(mention), frozenset(c.id.rpartition(":")[2] for c in mention.concepts))
        for mention in mentions
        if mention.concepts
    )
    for (place, ids), count in counts.items():
        if candidates := list(reading.candidates(place)):
            evidence = [{**candidate.evidence, **more} for candidate, more in candidates]
            right = [candidate.record.id.rpartition(":")[2] in ids for candidate, _ in candidates]
            yield evidence, right, count**0.5


def fit_weights(cases: Sequence[Case]) -> dict[str, float]:
    """Those that make the gold ids likeliest, or "none" where no candidate is right."""
    kinds = sorted({kind for evidence, _, _ in cases for each in evidence for kind in each})
    table = np.array(
        [[each.get(k, 0) for k in kinds] for evidence, _, _ in cases for each in evidence], float
    )
    case_of = np.repeat(np.arange(len(cases)), [len(right) for _, right, _ in cases])
    is_right = np.concatenate([right for _, right, _ in cases])
    is_none = np.array([not any(right) for _, right, _ in cases])
    counts = np.array([count for _, _, count in cases])

    def loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        odds = np.exp(table @ weights)
        total, right = (
            1 + np.bincount(case_of, odds),
            is_none + np.bincount(case_of, odds * is_right),
        )
        slopes = odds * (1 / total[case_of] - is_right / right[case_of]) * counts[case_of]
        value = counts @ np.log(total / right) + DECAY * weights @ weights
        return value, table.T @ slopes + 2 * DECAY * weights

    weights = minimize(loss, np.zeros(len(kinds)), jac=True, method="L-BFGS-B").x
    return dict(zip(kinds, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the linker of biomedical-full.")
    parser.add_argument("machine_labelled", type=Path, nargs="*", help="files of mentions with ids")
    parser.add_argument("--weights", action="store_true", help="also fit the weights for genes")
    arguments = parser.parse_args()
    gold, others = training_documents(arguments.machine_labelled)
    if arguments.weights:
        weights = fit_weights(list(gene_cases(gold + others)))
        genes.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
    fitted = json.loads(FITTED.read_text("utf-8"))
    fitted["linker"] = fitted_with_gaps_filled(gold, others)
    FITTED.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
