"""How often the `dictionary` linker gives BC5CDR's gold mentions their ids.

python benchmarks/linking.py [dev|test]

A mention is right if it gets exactly its gold ids, all of them if it is composite. Those that the
corpus leaves without an id count only against precision.
"""

import sys
from typing import NamedTuple

import nerloom
from nerloom.api import Setup
from nerloom.data.corpora import Corpus
from nerloom_terminology import DictionaryOptions
from nerloom_terminology.dictionary.linker import Dictionary, fitted_on
from nerloom_terminology.index import store

LABELS = ["Disease", "Chemical"]
BINS = 10


class Outcome(NamedTuple):
    text: str
    gold: frozenset[str]
    given: frozenset[str]
    score: float | None

    @property
    def right(self):
        return self.given == self.gold


def outcomes(linker, documents, label):
    for document in documents:
        for gold, linked in zip(document.entities, linker.link(document).entities, strict=True):
            if gold.label == label:
                yield Outcome(gold.text, ids(gold), ids(linked), linked.extra.get("concept_score"))


def ids(entity):
    return frozenset(concept.id.rpartition(":")[2] for concept in entity.concepts)


def accuracy(found):
    return f"{sum(o.right for o in found) / len(found):.1%} of {len(found):,}"


def calibration_error(given):
    gaps = [0.0] * BINS
    for outcome in given:
        gaps[min(int(outcome.score * BINS), BINS - 1)] += outcome.score - outcome.right
    return sum(map(abs, gaps)) / len(given)


def is_current(outcome):
    return all(store.bundled().name_of(f"MESH:{id}") for id in outcome.gold)


def figures(found, seen):
    with_id, given = [o for o in found if o.gold], [o for o in found if o.given]
    return {
        "accuracy": accuracy(with_id),
        "on unseen names": accuracy([o for o in with_id if o.text.lower() not in seen]),
        "on ids in the terminology": accuracy(list(filter(is_current, with_id))),
        "right, of the ids given": accuracy(given),
        "where the gold has an id": accuracy([o for o in given if o.gold]),
        "where the terminology has the gold's id, or it has none": accuracy(
            list(filter(is_current, given))
        ),
        "calibration error": f"{calibration_error(given):.3f}",
    }


def main(split="test"):
    corpus = Corpus.find("bc5cdr-pubtator")
    train, held_out = (corpus.read(name, nerloom.Reader()) for name in ("train", split))
    for title, documents in {"Having learned from train": train, "Terminology alone": []}.items():
        print(title)
        linker = Dictionary(DictionaryOptions(), Setup(fitted=fitted_on({}, documents)))
        for label in LABELS:
            seen = {e.text.lower() for d in train for e in d.entities if e.label == label}
            found = list(outcomes(linker, held_out, label))
            print(f"  {label}")
            for name, figure in figures(found, seen).items():
                print(f"    {name}: {figure}")


if __name__ == "__main__":
    main(*sys.argv[1:])
