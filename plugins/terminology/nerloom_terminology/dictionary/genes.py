"""The genes that a name may mean in each organism, with the evidence for each."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from math import log1p
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

from nerloom.api import Concept
from nerloom_terminology.dictionary.gene_names import is_plural, other_names
from nerloom_terminology.dictionary.lexicon import LEAST_SHARE, MATCHES
from nerloom_terminology.dictionary.names import Names
from nerloom_terminology.dictionary.organisms import MOUSE, RAT, TAXON
from nerloom_terminology.index.entry import FAMILY, HUMAN, NameType
from nerloom_terminology.index.index import Record, Sense
from nerloom_terminology.index.keys import Case, case_of, length_of, linking_key, symbol_key

WEIGHTS_FILE = Path(__file__).with_name("gene_weights.json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
"""For each kind of evidence. `tools/terminology/fit_linker.py` fits them."""
# Papers on other animals use these organisms' names too, but not the other way round.
LENDERS = (HUMAN, MOUSE, RAT)
MAMMALS = (*LENDERS, "9544", "9615", "9913")
# An ambiguous symbol needs so many training documents, or else the document's support.
FEWEST_FOR_AMBIGUOUS = 3
# A name is a family's if this share of its training documents give it no id.
FAMILY_SHARE = 0.3
# Fewer than of other names, as each has its evidence for several genes.
GENES_KEPT = 12_000
_PREFIXED = re.compile(r"[a-z][A-Z]{2,}")

Evidence = Mapping[str, float]


def weight_of(evidence: Evidence) -> float:
    """What some evidence adds to a gene's log odds."""
    return sum(map(mul, map(WEIGHTS.get, evidence, repeat(0)), evidence.values()))


@dataclass
class Clues:
    """What ties a name to one group of orthologs."""

    member: Record
    senses: list[Sense] = field(default_factory=list)
    learned: Counter[Record] = field(default_factory=Counter)
    is_respelt: bool = False
    """Whether the group has the name only under its `symbol_key`."""

    @property
    def lent(self) -> list[NameType]:
        """The name's types in the organisms whose names others use too."""
        return [sense.type for sense in self.senses if sense.record.taxon in LENDERS]

    def is_called(self, name: str) -> bool:
        """Whether the name is the official symbol or name of such an organism's gene."""
        return any(
            s.record.taxon in LENDERS and (s.type <= NameType.SYNONYM or s.record.name == name)
            for s in self.senses
        )

    @property
    def is_ambiguous(self) -> bool:
        """Whether the name needs the document's support to mean this group."""
        types = set(self.lent)
        is_doubted = types == {NameType.AMBIGUOUS} or (
            not types and any(sense.type == NameType.AMBIGUOUS for sense in self.senses)
        )
        return is_doubted and self.learned.total() < FEWEST_FOR_AMBIGUOUS


class Meanings(NamedTuple):
    """The groups that a name may mean, whatever the organism."""

    name: str
    """The spelling that was found."""
    groups: dict[str, Clues]
    is_family: bool = False


class Candidate(NamedTuple):
    """A gene, and what its name says for it."""

    record: Record
    group: str
    match: str
    evidence: Evidence
    weight: float
    is_ambiguous: bool


class Genes:
    """Finds a name's groups of orthologs, and then each organism's gene in them."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.meanings = lru_cache(GENES_KEPT)(self._meanings)
        self.candidates = lru_cache(GENES_KEPT)(self._candidates)
        self.concept = lru_cache(GENES_KEPT)(self._concept)

    def __reduce__(self) -> tuple[Any, ...]:
        return Genes, (self.names,)  # The caches do not pickle.

    def _meanings(self, name: str) -> Meanings:
        meanings = self._exact(name)
        for other in other_names(name):
            if meanings.groups or meanings.is_family:
                break
            meanings = self._exact(other)
        return meanings

    def _exact(self, name: str) -> Meanings:
        key, case = linking_key(name), case_of(name)
        keys = list(dict.fromkeys([key, symbol_key(key)]))
        groups: dict[str, Clues] = {}
        for sense in self._senses(keys):
            if _fits(name, case, sense.case):
                groups.setdefault(_group(sense.record), Clues(sense.record)).senses.append(sense)
        listed = dict(groups)
        n_documents, n_without = self._add_learned(groups, name, keys)
        if not any(clues.lent for clues in listed.values()):
            # Documents give such a name as Ras now one member's id, now another's.
            n_without = n_documents - max((c.learned.total() for c in groups.values()), default=0)
        is_seen_so = n_without > 1 and n_without >= FAMILY_SHARE * n_documents
        if not any(clues.is_called(name) for clues in listed.values()) and (
            is_seen_so or is_plural(name) or self._is_listed_family(keys)
        ):
            # Training must agree on one member for it to stand for the family.
            least = max(LEAST_SHARE * sum(c.learned.total() for c in groups.values()), 1)
            usual = {
                group: clues
                for group, clues in (listed if is_plural(name) else groups).items()
                if clues.learned.total() >= least or (clues.senses and not clues.lent)
            }
            return Meanings(name, usual, is_family=True)
        exact = {_group(s.record) for s in self._senses(keys[:1])} if len(keys) > 1 else listed
        for group, clues in groups.items():
            clues.is_respelt = group in listed and group not in exact
        return Meanings(name, groups)

    def _add_learned(
        self, groups: dict[str, Clues], name: str, keys: list[str]
    ) -> tuple[float, float]:
        """Returns how many training documents have the name, and how many give it no one gene."""
        n_documents, n_without, case = 0.0, 0.0, case_of(name)
        for key in keys:
            for (records, seen_case), count in self.names.learned(key).items():
                if not _fits(name, case, seen_case):
                    continue
                n_documents += count
                # Several ids are one gene's in several organisms, or else a family's.
                if len(set(map(_group, records))) == 1:
                    clues = groups.setdefault(_group(records[0]), Clues(records[0]))
                    clues.learned.update(dict.fromkeys(records, count / len(records)))
                else:
                    n_without += count
        return n_documents, n_without

    def _senses(self, keys: list[str]) -> list[Sense]:
        """A user's file speaks for the organisms that it has the name in."""
        own = [sense for key in keys for sense in self.names.overriding(key)]
        taken = {sense.record.taxon for sense in own}
        listed = (sense for key in keys for sense in self.names.listed(key))
        return [*own, *(sense for sense in listed if sense.record.taxon not in taken)]

    def _is_listed_family(self, keys: list[str]) -> bool:
        """Or the stem of several human genes' names, as AKT is."""
        if any(FAMILY in self.names.indexes[-1].kinds_of(key) for key in keys):
            return True
        key = keys[-1]
        found = []
        for number in "12":
            senses = self.names.listed(f"{key}{number} ")
            found.append({s.record for s in senses if s.record.taxon == HUMAN})
        return not key[-2:-1].isdecimal() and all(found) and found[0] != found[1]

    def _candidates(self, name: str, taxon: str) -> list[Candidate]:
        meanings = self.meanings(name)
        n_learned = sum(clues.learned.total() for clues in meanings.groups.values())
        candidates = []
        for group, clues in meanings.groups.items():
            lent = clues.lent
            lent_by_training = any(record.taxon in LENDERS for record in clues.learned)
            shared = {
                f"lent: {min(lent).name.lower()}" if lent else "lent: no": 1,
                "learned": bool(clues.learned),
                "learned: how often": log1p(clues.learned.total()),
                "learned: share": clues.learned.total() / (n_learned or 1),
                "rewritten": meanings.name != name,
                "short": length_of(linking_key(meanings.name)) <= 3,
                "family": meanings.is_family,
                "respelt": clues.is_respelt,
                "lent: how often": log1p(len(lent)),
                "the only group": len(meanings.groups) == 1,
            }
            for record, senses in self._members(clues, taxon, bool(lent) or lent_by_training):
                types = [sense.type for sense in senses]
                evidence = shared | {
                    f"own: {min(types).name.lower()}" if types else "own: no": 1,
                    "own: spelling": record.name == meanings.name,
                    "own: case": any(sense.case == case_of(meanings.name) for sense in senses),
                    "own: learned": clues.learned[record] / (1 + clues.learned.total()),
                    "own: no, and no mammal": not types and taxon not in MAMMALS,
                    "title case in a human": taxon == HUMAN
                    and case_of(meanings.name) == Case.TITLE,
                    "capitals in a rodent": taxon in (MOUSE, RAT)
                    and case_of(meanings.name) == Case.CAPITALS,
                    "rare": bool(record.rare),
                }
                match = MATCHES[min(types or lent)] if types or lent else "learned"
                match = "synonym" if match == "name" and not types else match
                match = "name" if record.name == name else match
                match = "near" if meanings.name != name else match
                match = "broader" if meanings.is_family and record.name != name else match
                weight = weight_of(evidence)
                candidates.append(
                    Candidate(record, group, match, evidence, weight, clues.is_ambiguous)
                )
        return candidates

    def _members(
        self, clues: Clues, taxon: str, may_lend: bool
    ) -> Iterable[tuple[Record, list[Sense]]]:
        """An organism's genes in a group: those with the name, or else all."""
        members: dict[Record, list[Sense]] = defaultdict(
            list, {record: [] for record in clues.learned if record.taxon == taxon}
        )
        for sense in clues.senses:
            if sense.record.taxon == taxon:
                members[sense.record].append(sense)
        if members or not may_lend:
            return members.items()
        return [(record, []) for record in self._orthologs(clues.member, taxon)]

    def _orthologs(self, gene: Record, taxon: str) -> Iterator[Record]:
        index = self.names.indexes[-1]
        return (index.record(number) for other, number in index.homologs(gene) if other == taxon)

    def _concept(self, gene: Record) -> Concept:
        """With no score or match yet."""
        human = [] if gene.taxon == HUMAN else list(self._orthologs(gene, HUMAN))
        if len(human) > 1:
            human = [other for other in human if other.name.lower() == gene.name.lower()]
        ortholog = human[0].id if len(human) == 1 else None
        return Concept(gene.id, gene.name, taxon=TAXON + gene.taxon, ortholog=ortholog)


def _group(gene: Record) -> str:
    return gene.homologs or gene.id


def _fits(name: str, case: Case, listed: Case) -> bool:
    """The word "met" is not the symbol MET, and eGFR is not EGFR."""
    if case == listed or listed == Case.ANY:
        return True
    is_word = case == Case.LOWER and name.isalpha() and name.isascii()
    return listed == Case.TITLE and len(name) > 4 if is_word else not _PREFIXED.fullmatch(name)
