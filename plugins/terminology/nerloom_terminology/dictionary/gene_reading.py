"""The genes of one document: each name's group of orthologs, and whose gene it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import starmap
from math import exp
from typing import NamedTuple

from nerloom.api import Concept, Entity
from nerloom_terminology.dictionary.abbreviations import LongForms, spelt_out
from nerloom_terminology.dictionary.gene_names import parts_of
from nerloom_terminology.dictionary.genes import Candidate, Evidence, Genes, weight_of
from nerloom_terminology.dictionary.lexicon import MATCHES, NAMES_KEPT, SCORES, Concepts, rescored
from nerloom_terminology.dictionary.organisms import MOUSE, Organisms
from nerloom_terminology.index.entry import HUMAN
from nerloom_terminology.index.keys import linking_key, symbol_key

# Chosen on dev: above it, more ids are lost than mistakes.
LEAST_PROBABILITY = 0.4
# Among so many other genes, an ambiguous symbol that training knows is a gene too.
MANY_GENES = 3
_MEMBER = re.compile(r"(\D{3,}?)[- ]?(?:\d{1,2}[A-Za-z]?|[\u03b1-\u03b4]|alpha|beta|gamma)")
# As Sox2, where the human gene is SOX2.
_RODENT_STYLE = re.compile(r"[A-Z][a-z]{2,4}\d\w?")


class Place(NamedTuple):
    """A name, with all that tells one of its mentions from another."""

    name: str
    before: str | None
    in_sentence: frozenset[str]
    last: str | None = None


class GeneReading:
    """A log-linear model weighs each candidate against the others, and against none of them."""

    def __init__(
        self,
        genes: Genes,
        mentions: Sequence[Entity],
        defined: LongForms,
        organisms: Organisms,
        others: set[str],
    ) -> None:
        """`others` are the names of the document's mentions that have other labels."""
        self._others = others
        self.genes = genes
        self.defined = defined
        self.organisms = organisms
        self._names = {mention.text for mention in mentions}
        self._taxa = self._likely_taxa()
        self._answers: dict[Place, Concepts] = {}
        self._named_with = {(m.text, organisms.before(m.start)) for m in mentions}
        # For each group, the distinct names that may mean it.
        self._pointers: dict[str, set[str]] = defaultdict(set)
        for name in self._names:
            for group, clues in genes.meanings(name).groups.items():
                if not clues.is_ambiguous:
                    self._pointers[group].add(_plain(name))

    def place_of(self, mention: Entity) -> Place:
        named, start = self.organisms, mention.start
        return Place(mention.text, named.before(start), named.in_sentence(start), named.last(start))

    def all(self) -> Iterator[Concept]:
        """Every candidate of a lone name, in every organism that has the name."""
        [name] = self._names
        yield from starmap(self._concept, self._ranked(Place(name, None, frozenset())))
        for clues in self.genes.meanings(name).groups.values():
            for sense in clues.senses:
                yield self.genes.concept(sense.record)._replace(
                    score=0.0, match=MATCHES[sense.type]
                )

    def concepts(self, mention: Entity) -> Concepts:
        """The likeliest gene, one for each part of a list, or a family's members."""
        place = self.place_of(mention)
        if place not in self._answers:
            found = self._best(place)
            if not found or found[0].match == "broader":
                found = self._as_list(place) or self._members(place) or found
            self._answers[place] = found
        return self._answers[place]

    def _as_list(self, place: Place) -> Concepts:
        each = [self._best(place._replace(name=part)) for part in parts_of(place.name)]
        return tuple({best[0].id: best[0] for best in each}.values()) if all(each) else ()

    def _members(self, place: Place) -> Concepts:
        """Those that the document names, as MMP-2 and MMP-9 are of the MMPs."""
        if any(c.is_called(place.name) for c in self.genes.meanings(place.name).groups.values()):
            return ()  # ACE is a gene beside ACE2.
        shorts = [short for short, forms in self.defined.items() if place.name in forms]
        stems = tuple(_plain(name.removesuffix("s")) for name in [place.name, *shorts])
        names = sorted(n for stem in stems for n in self._by_stem.get(stem, ()))
        found = (gene for name in names for gene in self._best(place._replace(name=name)))
        return rescored({gene.id: gene for gene in found}.values(), SCORES["broader"], "broader")

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._names:
            if member := _MEMBER.fullmatch(name):
                names[_plain(member[1])].append(name)
        return names

    def _best(self, place: Place) -> Concepts:
        """The group must be likely enough, though the organism may be one of several."""
        ranked = self._ranked(place)
        if (
            ranked
            and sum(p for p, c in ranked if c.group == ranked[0][1].group) >= LEAST_PROBABILITY
        ):
            return (self._concept(*ranked[0]),)
        return ()

    def _ranked(self, place: Place) -> list[tuple[float, Candidate]]:
        """All candidates with their probabilities, the likeliest first."""
        odds = [(exp(c.weight + weight_of(more)), c) for c, more in self.candidates(place)]
        total = 1 + sum(own for own, _ in odds)
        return sorted(((own / total, c) for own, c in odds), key=lambda pair: -pair[0])

    def _concept(self, probability: float, candidate: Candidate) -> Concept:
        concept = self.genes.concept(candidate.record)
        return concept._replace(score=round(probability, 4), match=candidate.match)

    def candidates(self, place: Place) -> Iterator[tuple[Candidate, Evidence]]:
        """Each gene that a name may mean, with the document's evidence for it."""
        taxa = {place.before: {"just before": 1.0}} if place.before else self._taxa
        allowed = [(t, *pair) for t in taxa for pair in self._as_defined(place.name, t)]
        present, plain = {(taxon, c.group) for taxon, c, _ in allowed}, {_plain(place.name)}
        for taxon, candidate, is_defined in allowed:
            is_supported = not self._pointers.get(candidate.group, plain) <= plain
            lacking = [other for other in taxa if (other, candidate.group) not in present]
            if self.organisms.counts and self.organisms.counts.keys() <= set(lacking):
                continue  # The gene is a named organism's, which the terminology lacks.
            is_usual = candidate.evidence["learned"] and len(self._pointers) >= MANY_GENES
            is_clear = not candidate.is_ambiguous or (is_usual and len(place.name) > 2)
            if is_supported or is_defined or place.before or is_clear:
                yield candidate, {
                    **taxa[taxon],
                    "others lack it: share": sum(map(self.organisms.share, lacking)),
                    "in the sentence": taxon in place.in_sentence,
                    "in the sentence: human": taxon == HUMAN and taxon in place.in_sentence,
                    "in the sentence: alone": place.in_sentence == {taxon},
                    "ambiguous": candidate.is_ambiguous,
                    "the last named": taxon == place.last,
                    "just before it elsewhere": (place.name, taxon) in self._named_with,
                    "by another name": is_supported,
                    "by both forms": is_defined,
                }  # fmt: skip

    def _as_defined(self, name: str, taxon: str) -> list[tuple[Candidate, bool]]:
        """The candidates that a definition allows, each with whether both its forms agree."""
        own = self.genes.candidates(name, taxon)
        if name not in self.defined:
            if not self.genes.meanings(name).groups:
                own = self.genes.candidates(spelt_out(name, self.defined), taxon)
            return [(candidate, False) for candidate in own]
        for form in self.defined[name]:
            meanings = self.genes.meanings(form)
            if not meanings.groups.keys().isdisjoint(self.genes.meanings(name).groups):
                return [(c, True) for c in own if c.group in meanings.groups]
        for form in self.defined[name]:
            if self.genes.meanings(form).groups:
                found = self.genes.candidates(form, taxon)
                return [
                    (c if c.match == "broader" else c._replace(match="abbreviation"), False)
                    for c in found
                ]
        # A distinctive symbol keeps its meaning if its unlisted long form is a gene's.
        forms = self.defined[name]
        if self._names.isdisjoint(forms) and (name.isalpha() or self._others.intersection(forms)):
            return []
        return [
            (c, False) for c in own if len(name) > 3 or c.evidence["learned"] or not name.isalpha()
        ]

    def _likely_taxa(self) -> dict[str, Evidence]:
        """Those that the document names, and the usual two. None if it names only unknown ones."""
        known, named = self.genes.names.taxa, self.organisms.counts
        if named and known.isdisjoint(named):
            return {}
        unknown = Counter({taxon: n for taxon, n in named.items() if taxon not in known})
        doubt = {"others named: share": unknown.total() / (named.total() or 1)}
        if len(known) == 1 and not named:  # A terminology of one organism is meant for its texts.
            return dict.fromkeys(known, self.organisms.evidence(HUMAN))
        taxa = dict.fromkeys([HUMAN, MOUSE, *named])
        share = sum(bool(_RODENT_STYLE.fullmatch(name)) for name in self._names) / len(self._names)
        return {
            taxon: self.organisms.evidence(taxon)
            | doubt
            | {"mouse symbols": share * (taxon == MOUSE)}
            for taxon in taxa
            if taxon in known
        }


@lru_cache(NAMES_KEPT)
def _plain(name: str) -> str:
    return symbol_key(linking_key(name))
