"""What each refiner adds to `biomedical`, on whole dev abstracts.

python benchmarks/refiners.py
"""

from dataclasses import replace

import nerloom
from nerloom.data.corpora import Corpus

CORPORA = {"bc5cdr-pubtator": {"Chemical", "Disease"}, "ncbi-disease-pubtator": {"Disease"}}
REFINERS = [[], ["abbreviations"], ["repeats"], ["abbreviations", "repeats"]]


def main():
    for name, labels in CORPORA.items():
        gold = list(Corpus.find(name).read("dev", nerloom.Reader()))
        for refiners in REFINERS:
            model = nerloom.load("biomedical", overrides={"refiners": refiners})
            tagged = [
                replace(d, entities=[e for e in d.entities if e.label in labels])
                for d in model.tag(gold)
            ]
            scores = nerloom.score(gold, tagged)
            print(f"{name} {refiners}: {scores.precision:.1%} {scores.recall:.1%} {scores.f1:.1%}")


if __name__ == "__main__":
    main()
