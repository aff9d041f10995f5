"""The span decoder beside the CRF, on GENIA's nested mentions.

python benchmarks/nested.py FOLDER_WITH_DEV_AND_TEST OUT
"""

import sys
from pathlib import Path
from statistics import mean, stdev

import nerloom

SEEDS = (0, 1, 2)
SPEC = {
    "encoder": {"name": "transformer", "model": "google/bert_uncased_L-2_H-128_A-2"},
    "training": {
        "epochs": 12,
        "batch_size": 16,
        "learning_rate": 1e-3,
        "pretrained_learning_rate": 1e-3,
    },
}


def inside(a, b):
    return b[0] <= a[0] and a[1] <= b[1] and a[:2] != b[:2]


def mentions(document):
    return {(entity.start, entity.end, entity.label) for entity in document.entities}


def measure(model, test):
    inner = outer = both = 0
    for document, tagged in zip(test, model.tag(test), strict=True):
        gold = mentions(document)
        correct = gold & mentions(tagged)
        inner += sum(any(inside(mention, other) for other in gold) for mention in correct)
        outer += sum(any(inside(other, mention) for other in gold) for mention in correct)
        both += sum(any(inside(mention, other) for other in correct) for mention in correct)
    scores = model.evaluate(test)
    return {
        "dev F1": 100 * model.training["dev"]["f1"],
        "precision": 100 * scores.precision,
        "recall": 100 * scores.recall,
        "F1": 100 * scores.f1,
        "inner mentions found": inner,
        "outer mentions found": outer,
        "inner found with their outer": both,
    }


def main(folder, out):
    documents = list(nerloom.read(folder / "dev.jsonlines"))
    test = list(nerloom.read(folder / "test.jsonlines"))
    # The corpus comes without a train split. Whole abstracts are held out, one in seven.
    held = set(list(dict.fromkeys(d.extra["doc_id"] for d in documents))[::7])
    train, dev = ([d for d in documents if (d.extra["doc_id"] in held) == h] for h in (False, True))
    gold = list(map(mentions, test))
    print("inner:", sum(any(inside(a, b) for b in row) for row in gold for a in row))
    print("outer:", sum(any(inside(b, a) for b in row) for row in gold for a in row))
    for decoder in ("span", "crf"):
        rows = []
        for seed in SEEDS:
            model = nerloom.train(
                SPEC,
                out=out / f"{decoder}-{seed}",
                train=train,
                dev=dev,
                overrides={"decoder": decoder, "training.seed": seed},
                resume=True,
            )
            rows.append(measure(model, test))
        for key in rows[0]:
            values = [row[key] for row in rows]
            print(f"{decoder}: {key}: {mean(values):.1f} ± {stdev(values):.1f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
