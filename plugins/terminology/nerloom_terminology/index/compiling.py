"""Entries to an index."""

import hashlib
import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from marisa_trie import TINY_CACHE, Trie
from numpy.typing import NDArray

from nerloom.api import NerloomError
from nerloom_terminology.index import container
from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.index.index import Record
from nerloom_terminology.index.keys import case_of, key_of, linking_key, symbol_key

# A word's share and count are kept in so many steps, so that many words have one row of a table.
STEPS = 15
MOST_COUNTED = 10_000
# Nested tries take two fifths less space than one trie, and over twice as long to build and search.
SMALLEST_TRIE = {"num_tries": 5, "cache_size": TINY_CACHE}
NO_CONCEPT = -1
MOST_GROUPS = 63

Numbers = NDArray[np.int64]
Grouped = dict[int, list[str]]
"""For each set of groups, as bits, the distinct keys that are in just those."""


class Collected:
    """Each name of each entry, in flat arrays: objects would keep Python's collector busy."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.groups: dict[str, int] = {}
        self.kinds: dict[str, int] = {}
        self.homologs: dict[str, int] = {}
        self.concepts: dict[str, int] = {}
        """Numbers each `id<tab>label`, as they come."""
        self.descriptions: list[str] = []
        self.keys: list[str] = []
        self.facts = array("q")
        """For each key: its concept, its case and type as two digits, its groups, and a byte
        for each of up to eight kinds, with a bit for its case."""
        for entry in entries:
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        concept = self._concept(entry) if entry.id else NO_CONCEPT
        group = _bit(self.groups, entry.group)
        kind = 1 << 8 * self.kinds.setdefault(entry.kind, len(self.kinds)) if entry.kind else 0
        type = entry.type
        for name in (entry.name, *entry.synonyms):
            if key := key_of(name):
                case = case_of(name)
                sense, kinds = 10 * case + type, kind << case
                if concept != NO_CONCEPT and (linked := linking_key(name)) != key:
                    self._add_key(key, NO_CONCEPT, 0, group, kinds)
                    self._add_key(key := linked, concept, sense, 0, 0)
                else:
                    self._add_key(key, concept, sense, group, kinds)
                if entry.taxon and (symbol := symbol_key(key)) != key:
                    self._add_key(symbol, concept, 10 * case + max(type, NameType.SYNONYM), 0, 0)
            type = max(type, NameType.SYNONYM)

    def _add_key(self, key: str, *facts: int) -> None:
        self.keys.append(key)
        self.facts.extend(facts)

    def _concept(self, entry: Entry) -> int:
        number = self.concepts.setdefault(f"{entry.id}\t{entry.label}", len(self.concepts))
        if number == len(self.descriptions):
            name = entry.name.replace("\t", " ").replace("\n", " ")
            homologs = ""
            if entry.homologs:
                homologs = str(self.homologs.setdefault(entry.homologs, len(self.homologs)))
            fields = (name, entry.group, "r" * entry.rare, entry.taxon, homologs)
            self.descriptions.append("\t".join(fields).rstrip("\t"))
        return number


def compile_index(entries: Iterable[Entry], path: Path, *, small: bool = False) -> None:
    """Write the index of some entries. The same entries always give the same file."""
    found = Collected(entries)
    names = Trie(found.keys, **SMALLEST_TRIE) if small else Trie(found.keys, num_tries=1)
    numbers = np.fromiter(map(names.__getitem__, found.keys), np.int64, len(found.keys))
    concepts, types, groups, kinds = np.frombuffer(found.facts, np.int64).reshape(-1, 4).T

    by_id = sorted(found.concepts)
    rows = [f"{concept}\t{found.descriptions[found.concepts[concept]]}" for concept in by_id]
    places = np.argsort(np.array([found.concepts[concept] for concept in by_id], np.int64))
    linked = concepts != NO_CONCEPT
    senses = _sense_rows(len(names), numbers[linked], places[concepts[linked]], types[linked])

    memberships = _united(len(names), numbers, groups)
    grouped = _by_groups(found.keys, numbers, memberships)
    stems, usage = _usage(grouped, len(found.groups))
    sets, set_of_name = _pairs(memberships, _united(len(names), numbers, kinds))
    usages, usage_of_stem = np.unique(usage, axis=0, return_inverse=True)
    tables = {
        "group_sets": (sets[:, :1] >> np.arange(len(found.groups)) & 1).astype(np.uint8),
        "kind_sets": (sets[:, 1:] >> 8 * np.arange(len(found.kinds))).astype(np.uint8),
        "group_set_of_name": _small(set_of_name),
        "usages": usages,
        "usage_of_stem": _small(usage_of_stem),
    }
    header = {
        "groups": list(found.groups),
        "kinds": list(found.kinds),
        **_labels(rows),
        "vocabulary": _digest(list(found.groups), grouped),
        "types": [tables[name].dtype.str for name in ("group_set_of_name", "usage_of_stem")],
    }
    sections = {
        "names": names.tobytes(),
        "stems": stems.tobytes(),
        "senses": container.pack_rows(senses),
        "concepts": container.pack_rows(rows),
        "homologs": container.pack_rows(_homolog_rows(rows, len(found.homologs))),
    }
    container.write(path, header, sections | {n: table.tobytes() for n, table in tables.items()})


def _bit(numbered: dict[str, int], name: str) -> int:
    if name and numbered.setdefault(name, len(numbered)) >= MOST_GROUPS:
        raise NerloomError(f"a terminology has at most {MOST_GROUPS} labels; {name!r} is one more.")
    return 1 << numbered[name] if name else 0


def _united(n_names: int, numbers: Numbers, bits: Numbers) -> Numbers:
    united = np.zeros(n_names, np.int64)
    np.bitwise_or.at(united, numbers, bits)
    return united


def _pairs(first: Numbers, second: Numbers) -> tuple[Numbers, NDArray[np.intp]]:
    """The distinct pairs, and the place of each pair among them. `unique` by rows is slower."""
    (lefts, left), (rights, right) = (np.unique(n, return_inverse=True) for n in (first, second))
    distinct, places = np.unique(left * len(rights) + right, return_inverse=True)
    return np.stack([lefts[distinct // len(rights)], rights[distinct % len(rights)]], 1), places


def _small(places: NDArray[np.intp]) -> NDArray[np.unsignedinteger]:
    return places.astype(np.min_scalar_type(places.max(initial=0)).newbyteorder("<"))


def _by_groups(keys: Sequence[str], numbers: Numbers, memberships: Numbers) -> Grouped:
    """In the order in which the keys came, which is that of their places in memory."""
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(numbers, return_index=True)[1]] = True
    grouped = defaultdict(list)
    for key, bits in zip(keys, (memberships[numbers] * is_first).tolist(), strict=True):
        if bits:
            grouped[bits].append(key)
    return grouped


def _usage(grouped: Grouped, n_groups: int) -> tuple[Trie, NDArray[np.uint8]]:
    """For each run of letters: each group's share of the names with it, then its log count."""
    counted = {
        bits: Counter(token for key in keys for token in set(key.split()))
        for bits, keys in grouped.items()
    }
    stems = Trie(token for tokens in counted.values() for token in tokens if token.isalpha())
    counts = np.zeros((len(stems), n_groups), np.float32)
    for bits, tokens in counted.items():
        known = [token for token in tokens if token in stems]
        members = [bits >> group & 1 for group in range(n_groups)]
        counts[[stems[t] for t in known]] += np.outer([tokens[t] for t in known], members)
    shares = counts / counts.sum(axis=1, keepdims=True)
    log_counts = np.log1p(counts.clip(max=MOST_COUNTED)) / np.log1p(MOST_COUNTED)
    levels = (np.hstack([shares, log_counts]) * STEPS).round().astype(np.uint8) * (255 // STEPS)
    return stems, levels


def _sense_rows(n_names: int, numbers: Numbers, concepts: Numbers, types: Numbers) -> list[str]:
    """Each sense is its concept's number, then a digit for its case and one for its type."""
    order = np.lexsort((types % 10, types // 10, concepts, numbers))
    # Of the senses with one key, concept and case, the closest is enough.
    triples = np.stack([numbers, concepts, types // 10])[:, order]
    order = order[np.diff(triples, prepend=-1).any(axis=0)]
    order.sort()
    order = order[np.lexsort((types[order] % 10, numbers[order]))]
    fields = list(map(str, (100 * concepts[order] + types[order]).tolist()))
    starts = np.searchsorted(numbers[order], np.arange(n_names + 1)).tolist()
    return [" ".join(fields[start:end]) for start, end in pairwise(starts)]


def _with_organisms(rows: Sequence[str]) -> Iterator[tuple[int, Record]]:
    records = enumerate(Record(*row.split("\t")) for row in rows)
    return ((number, record) for number, record in records if record.taxon)


def _homolog_rows(rows: Sequence[str], n_groups: int) -> list[str]:
    """Each group's genes, as a taxon and a concept's number in turn."""
    members = [""] * n_groups
    for number, record in _with_organisms(rows):
        if record.homologs:
            members[int(record.homologs)] += f"{record.taxon} {number} "
    return members


def _labels(rows: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    """For each label, the namespaces of its ids, and the organisms of its concepts."""
    namespaces, taxa = defaultdict(set), defaultdict(set)
    for row in rows:
        id, label, _ = row.split("\t", 2)
        namespaces[label].add(id.rpartition(":")[0])
    for _, record in _with_organisms(rows):
        taxa[record.label].add(record.taxon)
    return {
        "namespaces": {label: sorted(namespaces[label] - {""}) for label in sorted(namespaces)},
        "taxa": {label: sorted(taxa[label]) for label in sorted(taxa)},
    }


def _digest(groups: Sequence[str], grouped: Grouped) -> str:
    """Saved models hold it. The tab only sorts a key before the longer ones that it begins."""
    lines = sorted(f"{key}\t{bits}\n" for bits, keys in grouped.items() for key in keys)
    return hashlib.sha256(
        (json.dumps(groups) + "".join(lines).replace("\t", "")).encode()
    ).hexdigest()
