"""The genes of one document: each name's group of orthologs, and whose gene it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap
from math import exp
from typing import NamedTuple

from nerloom.api import Concept, Entity
from nerloom_terminology.dictionary.abbreviations import LongForms, spelt_out
from nerloom_terminology.dictionary.gene_names import parts_of
from nerloom_terminology.dictionary.genes import Candidate, Evidence, Genes, weight_of
from nerloom_terminology.dictionary.lexicon import MATCHES, Concepts
from nerloom_terminology.dictionary.organisms import MOUSE, Organisms
from nerloom_terminology.index.entry import HUMAN
from nerloom_terminology.index.keys import linking_key, symbol_key


class Place(NamedTuple):
    """A name, with all that tells one of its mentions from another."""

    name: str
    before: str | None
    in_sentence: frozenset[str]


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
        start = mention.start
        return Place(mention.text, self.organisms.before(start), self.organisms.in_sentence(start))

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
        """The likeliest gene, or one for each part of a list."""
        place = self.place_of(mention)
        if place not in self._answers:
            found = self._best(place)
            if not self.genes.meanings(place.name).groups and (parts := parts_of(place.name)):
                each = [self._best(place._replace(name=part)) for part in parts]
                by_id = {best[0].id: best[0] for best in each if best}
                found = tuple(by_id.values()) if all(each) else found
            self._answers[place] = found
        return self._answers[place]

    def _best(self, place: Place) -> Concepts:
        """The group must be likelier than not, though the organism may be one of several."""
        ranked = self._ranked(place)
        if ranked and sum(p for p, c in ranked if c.group == ranked[0][1].group) >= 0.5:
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
        for taxon, evidence in taxa.items():
            for candidate, is_defined in self._as_defined(place.name, taxon):
                is_supported = bool(
                    self._pointers.get(candidate.group, set()) - {_plain(place.name)}
                )
                if is_supported or is_defined or place.before or not candidate.is_ambiguous:
                    yield candidate, {
                        **evidence,
                        "in the sentence": taxon in place.in_sentence,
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
        return {taxon: self.organisms.evidence(taxon) | doubt for taxon in taxa if taxon in known}


def _plain(name: str) -> str:
    return symbol_key(linking_key(name))
