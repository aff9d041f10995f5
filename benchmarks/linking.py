"""How often the linker of `biomedical-full` gives the right id.

python benchmarks/linking.py [dev|test] [--terminologies FOLDER]

It links the gold mentions of each corpus. A mention is right if it gets one of its gold ids, and
exact if it gets just those. Mentions that the corpus leaves without an id are not scored. With the
folder of the bundled terminology's sources, it also links MeSH's headings and the FDA's brands.
"""

import argparse
import csv
import gzip
import lzma
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import nerloom
from nerloom.api import Document, Entity
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import relabel
from nerloom_terminology.dictionary.variants import variant_concepts
from nerloom_terminology.index import store

LABELS = {
    "nlm-gene": ["Gene"],
    "gnormplus": ["Gene"],
    "biored": ["Gene", "Disease", "Chemical", "Species", "CellLine", "Variant"],
    "bc5cdr-pubtator": ["Disease", "Chemical"],
    "ncbi-disease-pubtator": ["Disease"],
    "species-800-pubtator": ["Species"],
    "bioid-cell-lines": ["CellLine"],
}
N_BRANDS = 200


class Outcome(NamedTuple):
    mention: Entity
    gold: frozenset[str]
    given: frozenset[str]

    @property
    def right(self):
        return bool(self.given & self.gold)


def outcomes(link, documents, label):
    """Diseases and chemicals count where MeSH still has the gold's ids."""
    bare = [replace(d, entities=[e.linked_to(()) for e in d.entities]) for d in documents]
    for document, linked in zip(documents, link(bare), strict=True):
        for gold, mention in zip(document.entities, linked.entities, strict=True):
            if gold.label == label and gold.concepts and is_current(gold):
                yield Outcome(mention, ids(gold), ids(mention))


def is_current(gold):
    if gold.label not in ("Disease", "Chemical"):
        return True
    labels = ("Disease", "Chemical")
    return all(any(store.bundled().record_of(f"MESH:{id}", n) for n in labels) for id in ids(gold))


def ids(entity):
    return frozenset(map(local_id, (concept.id for concept in entity.concepts)))


def local_id(id):
    """Without its namespace. tmVar's `p|SUB|V|600|E` is spelt as HGVS does."""
    if len(fields := id.split("|")) == 5 and fields[1] == "SUB":
        kind, _, old, place, new = fields
        spelt = f"p.{old}{place}{new}" if kind == "p" else f"{kind or 'c'}.{place}{old}>{new}"
        id = next((concept.id for concept in variant_concepts(spelt)), id)
    return id.rpartition(":")[2]


def row(title, found):
    given = [outcome for outcome in found if outcome.given]
    right, exact = sum(o.right for o in found), sum(o.given == o.gold for o in found)
    shares = (
        right / len(found),
        right / (len(given) or 1),
        exact / len(found),
        exact / (len(given) or 1),
    )
    return f"| {title} | {len(found):,} | {' | '.join(f'{100 * s:.1f}' for s in shares)} |"


def corpus_rows(link, split):
    yield "| Corpus | Label | Mentions | Accuracy | Of ids given | Exact | Exact, of ids given |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    by_match = defaultdict(list)
    for name, labels in LABELS.items():
        documents = Corpus.find(name).read(split, nerloom.Reader())
        if name == "ncbi-disease-pubtator":
            documents = [relabel(document, {"*": "Disease"}) for document in documents]
        for label in labels:
            found = list(outcomes(link, documents, label))
            if label == "Variant":
                # Only a database leads from V600E to its number in dbSNP.
                found = [
                    o for o in found if "rs" in o.mention.text or not min(o.gold).startswith("rs")
                ]
            yield row(f"`{name}` | {label}", found)
            for outcome in filter(lambda o: o.given, found):
                by_match[outcome.mention.concepts[0].match].append(outcome)
    yield "\n| `concept_match` | Ids | Right | Mean score |\n|---|--:|--:|--:|"
    for match, found in sorted(by_match.items(), key=lambda item: -len(item[1])):
        right, scores = sum(o.right for o in found), sum(o.mention.concepts[0].score for o in found)
        n = len(found)
        yield f"| `{match}` | {n:,} | {100 * right / n:.1f} | {scores / n:.2f} |"


def linked_alone(link, names, label):
    documents = [Document(name, name, [Entity(0, len(name), label)]) for name in names]
    return [ids(document.entities[0]) for document in link(documents)]


def table(path, quoting=csv.QUOTE_NONE):
    with (lzma.open if path.suffix == ".xz" else gzip.open)(path, "rt", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t", quoting=quoting))


def headings(link, descriptors):
    for label, branches in {"Disease": ("C", "F03"), "Chemical": ("D",)}.items():
        wanted = {
            r[1]: r[0] for r in descriptors if any(p.startswith(branches) for p in r[3].split("|"))
        }
        found = linked_alone(link, wanted, label)
        wrong = [name for name, given in zip(wanted, found, strict=True) if given != {wanted[name]}]
        yield f"{label} headings: {len(wrong)} of {len(wanted):,} do not link to themselves {wrong}"


def brands(link, descriptors, folder):
    """The gold is the one MeSH record with the exact name of the brand's substance."""
    supplements = table(folder / "mesh_supp_id_label_mappings.tsv.gz", csv.QUOTE_MINIMAL)
    records = defaultdict(set)
    for id, name, synonyms, *_ in [*(r for r in descriptors if "D" in r[3]), *supplements]:
        for each in [name, *synonyms.split("|")]:
            records[each.upper()].add(id)
    listed = [
        r
        for r in table(folder / "fda-unii-names.tsv.xz")
        if r[1] == "bn" and "COMPONENT" not in r[0]
    ]
    counts = Counter(name for name, *_ in listed)
    gold = {r[0].title(): records[r[3]] for r in listed if len(records[r[3]]) == counts[r[0]] == 1}
    names = random.Random(0).sample(sorted(gold), N_BRANDS)
    found = linked_alone(link, names, "Chemical")
    wrong = [name for name, given in zip(names, found, strict=True) if given != gold[name]]
    yield f"Brands: {len(wrong)} of {N_BRANDS}, drawn from {len(gold):,}, lack the right id {wrong}"


def main():
    parser = argparse.ArgumentParser(description="Score the ids of biomedical-full.")
    parser.add_argument("split", nargs="?", default="test", choices=["dev", "test"])
    parser.add_argument("--terminologies", type=Path)
    arguments = parser.parse_args()
    link = nerloom.load("biomedical-full").link
    print(*corpus_rows(link, arguments.split), sep="\n")
    if folder := arguments.terminologies:
        descriptors = table(folder / "mesh_id_label_mappings.tsv.gz")
        print("", *headings(link, descriptors), *brands(link, descriptors, folder), sep="\n")


if __name__ == "__main__":
    main()
