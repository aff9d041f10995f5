"""Prints the figures of the model card of `biomedical-full`.

    python benchmarks/biomedical-full/measure.py [MODEL] [--split dev]

On dev it also scores `watch.jsonl`, a few model-labelled notes, lists and headings. They only warn
that a change has made the model brittle: they are never trained on, and are evidence of nothing.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import nerloom
from nerloom import Document, Model, Scores
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import labels_in, relabel

HERE = Path(__file__).parent


def gold_of(corpus: str, split: str, model: Model) -> list[Document]:
    documents = Corpus.find(corpus).read(split, nerloom.Reader())
    return [relabel(document, model.spec["labels"]) for document in documents]


def in_capitals(document: Document) -> Document:
    """A letter whose capital is two letters stays, so that no offset moves."""
    text = "".join(c.upper() if len(c.upper()) == 1 else c for c in document.text)
    entities = [replace(e, text=text[e.start : e.end]) for e in document.entities]
    return Document(document.id, text, entities)


def scored(model: Model, gold: list[Document]) -> Scores:
    """On the labels that the corpus annotates."""
    return model.evaluate(gold, labels=dict.fromkeys(set(model.labels) - labels_in(gold)))


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    rule = ["---", "---", *["--:"] * (len(heading) - 2)]
    print(*(f"| {' | '.join(row)} |" for row in [heading, rule, *rows]), sep="\n", end="\n\n")


def points(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def mention_rows(name: str, scores: Scores) -> list[list[str]]:
    rows = [
        ["", label, f"{counts.gold:,}", *points(counts.precision, counts.recall, counts.f1), ""]
        for label, counts in scores.labels.items()
    ]
    total = [f"{scores.gold:,}", *points(scores.precision, scores.recall, scores.f1)]
    error = f"{scores.calibration_error:.3f}"
    if len(rows) == 1:
        return [[name, *scores.labels, *total, error]]
    return [[name, "all", *total, error], *rows]


def id_rows(name: str, scores: Scores) -> list[list[str]]:
    return [
        [name, label, *points(ids.accuracy, ids.on_gold.precision, ids.by_document.f1)]
        for label, ids in scores.concepts.items()
        if ids.on_gold.predicted
    ]


def main(model: Model, split: str) -> None:
    golds = {f"`{corpus}`": gold_of(corpus, split, model) for corpus in model.training["test"]}
    scores = {name: scored(model, gold) for name, gold in golds.items()}
    mentions = [row for name in scores for row in mention_rows(name, scores[name])]
    capitals = scored(model, list(map(in_capitals, golds["`biored`"])))
    mentions.append(mention_rows("`biored` in capitals", capitals)[0])
    if split == "dev":
        mentions.append(mention_rows("watch.jsonl", model.evaluate(HERE / "watch.jsonl"))[0])
    print_table(
        ["Corpus", "Label", "Mentions", "Precision", "Recall", "F1", "Calibration error"], mentions
    )
    print_table(
        ["Corpus", "Label", "Accuracy", "Of ids given", "F1 by document"],
        [row for name in scores for row in id_rows(name, scores[name])],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure biomedical-full.")
    parser.add_argument("model", nargs="?", default="biomedical-full")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    logging.getLogger("nerloom").setLevel(logging.ERROR)
    main(nerloom.load(arguments.model, device="cpu"), arguments.split)
