"""What `--init biomedical-full` learns of a new label, and what it forgets of the old ones.

    python benchmarks/fine_tuning.py FILES LABEL [--documents 160 --documents 20]

FILES has gold mentions of LABEL, such as Chia's Procedure. Its other labels are dropped, and its
last fifth is the test split. The old labels are scored on BioRED's dev split.
"""

import argparse
import logging
import tempfile

import nerloom
from nerloom import Model
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import keep_labels


def on_biored(model: Model, new_label: str) -> str:
    """F1, and the accuracy of the ids given to the gold mentions."""
    gold = Corpus.find("biored").read("dev", nerloom.Reader())
    unscored = {new_label: None} if new_label in model.labels else {}
    scores = model.evaluate(gold, labels=unscored)
    ids = [label.on_gold for label in scores.concepts.values()]
    accuracy = sum(counts.correct for counts in ids) / sum(counts.gold for counts in ids)
    return f"{100 * scores.f1:.1f} | {100 * accuracy:.1f}"


def main(files: str, label: str, sizes: list[int], base: str) -> None:
    documents = [keep_labels(document, [label]) for document in nerloom.read(files)]
    held_out = documents[-len(documents) // 5 :]
    print(f"| Training documents | {label} F1 | BioRED F1 | Id accuracy |\n|---|--:|--:|--:|")
    print(f"| None | | {on_biored(nerloom.load(base), label)} |", flush=True)
    for size in sizes:
        with tempfile.TemporaryDirectory() as out:
            train, quiet = documents[: -len(held_out)][:size], {"loggers": []}
            model = nerloom.train(init=base, train=train, test=held_out, out=out, overrides=quiet)
            new = 100 * model.training["test"]["files"]["labels"][label]["f1"]
            print(f"| {len(train)} | {new:.1f} | {on_biored(model, label)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fine-tune on a new label alone.")
    parser.add_argument("files")
    parser.add_argument("label")
    parser.add_argument("--documents", type=int, action="append")
    parser.add_argument("--base", default="biomedical-full")
    arguments = parser.parse_args()
    logging.getLogger("nerloom").setLevel(logging.ERROR)
    main(arguments.files, arguments.label, arguments.documents or [160, 20], arguments.base)
