"""The ids that the training data gives to names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypedDict

from nerloom.api import Document
from nerloom_terminology.dictionary.abbreviations import long_forms
from nerloom_terminology.dictionary.weighing import Ids
from nerloom_terminology.index.index import Index
from nerloom_terminology.index.keys import key_of

GENES = "NCBIGene"


class Learned(TypedDict):
    """What training taught of one label."""

    seen: dict[str, dict[str, int]]
    """For each key, how many documents give it each id. A composite's ids are joined by `|`."""
    names: dict[str, str]
    """Each id's preferred name."""
    unlisted: list[str]
    """The ids that the terminology lacks. Each goes by its first mention."""


def learn(label: str, indexes: Sequence[Index], documents: Iterable[Document]) -> Learned:
    """From the mentions of a label whose ids belong to its terminology."""
    counts: Counter[tuple[str, Ids]] = Counter()
    first_names: dict[str, str] = {}
    for document in documents:
        named = list(_named(document, label))
        counts.update(dict.fromkeys([(key_of(name), ids) for name, ids in named], 1))
        for name, ids in named:
            for id in ids:
                first_names.setdefault(id, name)
    namespaces = [namespace for index in indexes for namespace in index.namespaces[label]]
    listed = {id: found for id in first_names if (found := _listed(id, namespaces, indexes))}
    unlisted = {}
    # A corpus in this terminology also has ids that it has since retired, or left out. But a gene
    # that HGNC lacks is another organism's.
    if 2 * len(listed) > len(first_names) and len(namespaces) == 1 and namespaces != [GENES]:
        for id, name in first_names.items():
            namespace, _, local = id.rpartition(":")
            if id not in listed and namespace in ("", namespaces[0]):
                unlisted[id] = f"{namespaces[0]}:{local}", name
    known = listed | unlisted
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (key, ids), count in counts.items():
        if key and all(id in known for id in ids):
            seen[key]["|".join(sorted({known[id][0] for id in ids}))] += count
    return {
        "seen": {key: dict(ids) for key, ids in seen.items()},
        "names": dict(known.values()),
        "unlisted": [id for id, _ in unlisted.values()],
    }


def _named(document: Document, label: str) -> Iterator[tuple[str, Ids]]:
    """Names with their ids. An abbreviation teaches its long form as well."""
    mentions = [e for e in document.entities if e.label == label and e.concepts]
    meanings = long_forms(document) if mentions else {}
    for mention in mentions:
        ids = tuple(concept.id for concept in mention.concepts)
        yield meanings.get(mention.text, mention.text), ids
        yield mention.text, ids


def _listed(id: str, namespaces: Sequence[str], indexes: Sequence[Index]) -> tuple[str, str] | None:
    """The terminology's spelling of an id that may lack its namespace, and its preferred name."""
    for spelling in [*(f"{namespace}:{id}" for namespace in namespaces), id]:
        for index in indexes:
            if name := index.name_of(spelling):
                return spelling, name
    return None
