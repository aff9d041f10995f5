"""Entries to an index."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from marisa_trie import TINY_CACHE, Trie
from numpy.typing import NDArray

from nerloom_terminology.index import container
from nerloom_terminology.index.entry import Entry, Standing
from nerloom_terminology.index.keys import key_of, stem_of

Value = TypeVar("Value", bound=Hashable)
Senses = dict[tuple[str, str], Standing]
"""What a key may mean: concepts, each as its id and label."""

# A word's share and count are kept in so many steps, so that many words have one row of a table.
STEPS = 15
MOST_COUNTED = 10_000
# Two more than marisa's default, which saves a twentieth of the space.
NESTED_TRIES = 5


def compile_index(entries: Iterable[Entry], path: Path) -> None:
    """Write the index of some entries. The same entries always give the same file."""
    groups: dict[str, int] = {}
    memberships: dict[str, int] = defaultdict(int)
    senses: dict[str, Senses] = defaultdict(dict)
    described: dict[tuple[str, str], tuple[str, str]] = {}
    for entry in entries:
        bit = 1 << groups.setdefault(entry.group, len(groups)) if entry.group else 0
        if entry.id:
            described.setdefault(concept := (entry.id, entry.label), (entry.name, entry.group))
        for key, standing in _keys(entry):
            memberships[key] |= bit
            if entry.id:
                senses[key][concept] = min(standing, senses[key].get(concept, standing))

    names = Trie(memberships, num_tries=NESTED_TRIES, cache_size=TINY_CACHE)
    keys = _in_order(names)
    group_sets, group_set_of_name = _tabulated([memberships[key] for key in keys])
    grouped = {key: bits for key, bits in memberships.items() if bits}
    usage = _usage(grouped, len(groups))
    stems = Trie(usage)
    usages, usage_of_stem = _tabulated([usage[stem] for stem in _in_order(stems)])
    concepts = {concept: number for number, concept in enumerate(sorted(described))}
    header = {
        "groups": list(groups),
        "namespaces": _namespaces(concepts),
        "vocabulary": _digest(list(groups), grouped),
        "types": [group_set_of_name.dtype.str, usage_of_stem.dtype.str],
    }
    sections = {
        "names": names.tobytes(),
        "group_sets": bytes(bits >> n & 1 for bits in group_sets for n in range(len(groups))),
        "group_set_of_name": group_set_of_name.tobytes(),
        "stems": stems.tobytes(),
        "usages": b"".join(usages),
        "usage_of_stem": usage_of_stem.tobytes(),
        "senses": container.pack_rows([_row(senses.get(key, {}), concepts) for key in keys]),
        "concepts": container.pack_rows([_fields(*c, *described[c]) for c in concepts]),
    }
    container.write(path, header, sections)


def _keys(entry: Entry) -> Iterable[tuple[str, Standing]]:
    if key := key_of(entry.name):
        yield key, entry.standing
    for synonym in entry.synonyms:
        if key := key_of(synonym):
            yield key, max(entry.standing, Standing.SYNONYM)


def _in_order(trie: Trie) -> list[str]:
    """A trie's keys, by the numbers that it gave them."""
    keys = [""] * len(trie)
    for key, number in trie.iteritems():
        keys[number] = key
    return keys


def _tabulated(values: Sequence[Value]) -> tuple[list[Value], NDArray[np.unsignedinteger]]:
    """The distinct values, and the place of each value among them."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    dtype = np.min_scalar_type(len(places)).newbyteorder("<")
    return list(places), np.array([places[value] for value in values], dtype)


def _usage(memberships: Mapping[str, int], n_groups: int) -> dict[str, bytes]:
    """For each run of letters: each group's share of the names with it, then its log count."""
    counted: dict[int, Counter[str]] = defaultdict(Counter)
    for key, bits in memberships.items():
        counted[bits].update(set(key.split()))
    stems = sorted({token for tokens in counted.values() for token in tokens if stem_of(token)})
    places = {stem: place for place, stem in enumerate(stems)}
    counts = np.zeros((len(stems), n_groups), np.float32)
    for bits, tokens in counted.items():
        known = [token for token in tokens if token in places]
        members = [bits >> group & 1 for group in range(n_groups)]
        counts[[places[t] for t in known]] += np.outer([tokens[t] for t in known], members)
    shares = counts / counts.sum(axis=1, keepdims=True)
    log_counts = np.log1p(counts.clip(max=MOST_COUNTED)) / np.log1p(MOST_COUNTED)
    levels = (np.hstack([shares, log_counts]) * STEPS).round().astype(np.uint8) * (255 // STEPS)
    return {stem: row.tobytes() for stem, row in zip(stems, levels, strict=True)}


def _row(senses: Senses, concepts: Mapping[tuple[str, str], int]) -> str:
    """Each sense as its concept's number and then one digit, its standing; the closest first."""
    ordered = sorted(senses.items(), key=lambda sense: sense[1])
    return " ".join(f"{concepts[concept]}{standing:d}" for concept, standing in ordered)


def _namespaces(concepts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for id, label in concepts:
        found[label].add(id.rpartition(":")[0])
    return {label: sorted(found[label] - {""}) for label in sorted(found)}


def _fields(*fields: str) -> str:
    return "\t".join(field.replace("\t", " ").replace("\n", " ") for field in fields)


def _digest(groups: Sequence[str], memberships: Mapping[str, int]) -> str:
    digest = hashlib.sha256(json.dumps(groups).encode())
    for key in sorted(memberships):
        digest.update(f"{key}{memberships[key]}\n".encode())
    return digest.hexdigest()
