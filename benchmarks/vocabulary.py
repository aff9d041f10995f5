"""What a vocabulary leaves alone in BioRED's test split, and what a large one costs.

python benchmarks/vocabulary.py
"""

import csv
import gc
import random
import re
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import nerloom
from nerloom.data.corpora import Corpus
from nerloom_terminology.index import store

MODEL = "biomedical-full"
N_NAMES, WARM_UP, BATCH = 100_000, 100, 20
SINGULARS = {"mice": "mouse", "women": "woman", "men": "man", "children": "child"}


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "label", "id", "action"), *rows])
    return path


def letters(text):
    """A rough spelling, which owes nothing to the vocabulary's own matching."""
    joined = re.sub(r"[\W_]", "", text.lower())
    return SINGULARS.get(joined, joined.removesuffix("s"))


def bare(entity):
    return replace(entity, attributes={})


def count_changes(plain, folder):
    """A tenth of the model's names get another id, a tenth are dropped, and some are new."""
    before = plain.tag(Corpus.find("biored").read("test", nerloom.Reader()))
    names = sorted({(e.text, e.label) for document in before for e in document.entities})
    chosen = random.Random(0).sample(names, len(names) // 5)
    rows = [(*name, "", "drop") for name in chosen[::2]]
    new = [(text, "CellType") for text in ("T cell", "macrophage", "neuron", "fibroblast")]
    rows += [(*name, f"OWN:{n}", "add") for n, name in enumerate([*chosen[1::2], *new])]
    after = nerloom.load(MODEL, vocabulary=write(folder / "small.csv", rows)).tag(before)

    named, counts = {letters(row[0]) for row in rows}, Counter()
    for old, document in zip(before, after, strict=True):
        own = [e for e in document.entities if letters(e.text) in named]
        others = {bare(e): e for e in document.entities if letters(e.text) not in named}
        for entity in old.entities:
            if letters(entity.text) in named:
                counts["named"] += 1
            elif same := others.pop(bare(entity), None):
                counts["the same" if same == entity else "the same but for attributes"] += 1
            elif any(e.start < entity.end and entity.start < e.end for e in own):
                counts["gave way to a name that overlaps it"] += 1
            else:
                counts["not named, yet changed"] += 1
        counts["not named, yet added"] += len(others)
    print(f"{len(rows)} rows:", dict(counts))


def cpu_seconds(work, *arguments, **options):
    began = time.process_time()
    work(*arguments, **options)
    return time.process_time() - began


def large_vocabularies(folder):
    """Both are of the bundled terminology. The second names nearly every drug and disease."""
    rows = [(r.name, r.label, r.id, "add") for r in store.bundled().records() if r.name]
    random.Random(0).shuffle(rows)
    yield write(folder / "random.csv", rows[:N_NAMES])
    rows.sort(key=lambda row: not row[2].startswith("MESH:D"))
    yield write(folder / "all-headings.csv", rows[:N_NAMES])


def time_large(paths):
    models = {"none": nerloom.load(MODEL)}
    for path in paths:
        first, second = (cpu_seconds(nerloom.load, MODEL, vocabulary=path) for _ in range(2))
        print(f"{path.stem}: loads in {first:.1f} s, then in {second:.2f} s, with the model")
        models[path.stem] = nerloom.load(MODEL, vocabulary=path)
    corpus = Corpus.find("bc5cdr-pubtator")
    texts = [d.text for split in ("test", "dev") for d in corpus.read(split, nerloom.Reader())]
    gc.freeze()
    seconds, order = Counter(), list(models)
    for start in range(0, len(texts), BATCH):
        order = [*order[1:], order[0]]  # They share some caches, so each goes first in turn.
        for name in order:
            took = cpu_seconds(models[name].tag, texts[start : start + BATCH])
            seconds[name] += took if start >= WARM_UP else 0
    for name in models:
        print(f"{name}: tags in {seconds[name]:.2f} s, {seconds[name] / seconds['none']:.3f}x")


def main():
    with tempfile.TemporaryDirectory() as name:
        count_changes(nerloom.load(MODEL), Path(name))
        time_large(list(large_vocabularies(Path(name))))


if __name__ == "__main__":
    main()
