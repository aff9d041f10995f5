"""Trains spaCy's `ner` with its efficiency config on named corpora, and tags their test splits.

python benchmarks/spacy_ner.py OUT CORPUS...

OUT/CORPUS.jsonl can join a study under `predictions`. A corpus that has one is passed over.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from thinc.api import NumpyOps, set_current_ops

import nerloom
from nerloom.data.corpora import Corpus


def as_doc(document, vocab):
    words = [document.text[start:end] for row in document.words for start, end in row]
    return Doc(vocab, words)


def fit(corpus, folder, overrides=()):
    folder.mkdir(parents=True, exist_ok=True)
    vocab, paths = spacy.blank("en").vocab, dict(overrides)
    for split in ("train", "dev"):
        docs = DocBin()
        for document in corpus.read(split, nerloom.Reader()):
            doc = as_doc(document, vocab)
            doc.ents = [doc.char_span(e.start, e.end, e.label) for e in document.entities]
            docs.add(doc)
        paths[f"paths.{split}"] = str(folder / f"{split}.spacy")
        docs.to_disk(paths[f"paths.{split}"])
    init_config(pipeline=["ner"], optimize="efficiency").to_disk(folder / "config.cfg")
    began = time.process_time()
    train(folder / "config.cfg", folder, overrides=paths)
    return time.process_time() - began


def main(out, *names):
    # On AMD's processors NumPy multiplies matrices three times as fast as spaCy's own BLIS.
    set_current_ops(NumpyOps(use_blis=False))
    for name in names:
        if (predictions := Path(out, f"{name}.jsonl")).exists():
            continue
        corpus, folder = Corpus.find(name), Path(out, name)
        seconds = fit(corpus, folder)
        nlp, test = spacy.load(folder / "model-best"), corpus.read("test", nerloom.Reader())
        docs = nlp.pipe(document.text for document in test)
        tagged = [
            replace(
                d, entities=[nerloom.Entity(e.start_char, e.end_char, e.label_) for e in doc.ents]
            )
            for d, doc in zip(test, docs, strict=True)
        ]
        nerloom.write(tagged, predictions)
        f1 = nerloom.score(test, tagged).f1
        print(f"{name}: F1 {100 * f1:.1f}, after {seconds:.0f} s of processor time", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
