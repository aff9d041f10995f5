"""The CPU seconds that `light` and `light-biomedical` take to prepare and train one epoch.

python benchmarks/epoch_time.py
"""

import time
from tempfile import TemporaryDirectory

import nerloom
from nerloom.data.corpora import Corpus


def seconds(spec, documents):
    with TemporaryDirectory() as out:
        began = time.process_time()
        overrides = {"training.epochs": 1, "loggers": []}
        nerloom.train(spec, train=documents, out=out, overrides=overrides, device="cpu")
        return time.process_time() - began


if __name__ == "__main__":
    train = Corpus.find("bc5cdr-chem").read("train", nerloom.Reader())
    seconds("light", train[:50])  # so that neither pays for the imports
    for spec in ("light", "light-biomedical"):
        print(f"{spec}: {seconds(spec, train):.1f}")
