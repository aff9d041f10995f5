"""What each refiner adds to `biomedical`, on whole dev abstracts.

python benchmarks/refiners.py
"""

import nerloom
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import labels_in

CORPORA = ["bc5cdr-pubtator", "ncbi-disease-pubtator"]
REFINERS = [[], ["abbreviations"], ["repeats"], ["abbreviations", "repeats"]]


def main():
    for name in CORPORA:
        gold = list(Corpus.find(name).read("dev", nerloom.Reader()))
        for refiners in REFINERS:
            model = nerloom.load("biomedical", overrides={"refiners": refiners})
            scores = model.evaluate(gold, labels=dict.fromkeys(set(model.labels) - labels_in(gold)))
            print(f"{name} {refiners}: {scores.precision:.1%} {scores.recall:.1%} {scores.f1:.1%}")


if __name__ == "__main__":
    main()
