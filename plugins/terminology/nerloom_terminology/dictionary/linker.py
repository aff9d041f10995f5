"""Links each mention within its label, and keeps its terminology with the model."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerloom.api import Concept, Document, Entity, Linker, Sentence, Setup, suggest
from nerloom_terminology import BUNDLED, DictionaryOptions
from nerloom_terminology.dictionary import fitting, variants
from nerloom_terminology.dictionary.abbreviations import LongForms, long_forms
from nerloom_terminology.dictionary.causes import Causes
from nerloom_terminology.dictionary.gene_reading import GeneReading
from nerloom_terminology.dictionary.genes import Genes
from nerloom_terminology.dictionary.lexicon import Concepts, Lexicon
from nerloom_terminology.dictionary.names import Names
from nerloom_terminology.dictionary.organisms import Organisms
from nerloom_terminology.dictionary.reading import Reading
from nerloom_terminology.index import store
from nerloom_terminology.index.keys import linking_key
from nerloom_terminology.terminology import VARIANT
from nerloom_terminology.upgrade import upgraded

log = logging.getLogger("nerloom")

CELL_LINE = "CellLine"
_CELLS = re.compile(r" cell(?:s| line)")
# Names such as CD4 and Th17 stand before "cells" too.
_LINE = re.compile(r"(?<![\w.-])(?!CD\d|T[hH]\d|M[12]$)(?=.*\d)[A-Z\d][\w.-]{2,}$")
_NON = re.compile(r"\b[Nn]on[-\u2010\u2011 ]$")
_STRAIN = re.compile(r" (?:mice|rats)\b")


class Dictionary(Linker):
    """The document's definitions, then the terminology's names, learned names, and near names."""

    @classmethod
    def check(cls, options: DictionaryOptions) -> None:
        fitting.indexes_for(options.sources)

    @classmethod
    def fit(cls, options: DictionaryOptions, sentences: Sequence[Sentence]) -> dict[str, Any]:
        return fitting.fitted_on(options.sources, _documents(sentences))

    @classmethod
    def refit(
        cls, options: DictionaryOptions, fitted: Any, sentences: Sequence[Sentence]
    ) -> dict[str, Any]:
        return fitting.fitted_on(options.sources, _documents(sentences), upgraded(fitted))

    def __init__(self, options: DictionaryOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        fitted = upgraded(setup.fitted)
        served = fitting.indexes_in_use(options.sources, fitted, setup)
        # The bundled index is large, so a model keeps a copy only if its own labels need one.
        self._kept = [
            index
            for index, labels in served
            if index is not store.bundled() or not set(labels).isdisjoint(setup.labels or labels)
        ]
        self.min_score = options.min_score or 0
        self.lexicons: dict[str, Lexicon] = {}
        self.genes: dict[str, Genes] = {}
        for label in dict.fromkeys(label for _, labels in served for label in labels):
            indexes = [index for index, labels in served if label in labels]
            names = Names(label, indexes, fitted["learned"].get(label, {}))
            self.lexicons[label] = Lexicon(names)
            if label in indexes[-1].taxa and indexes[-1].namespaces[label] != ["Cellosaurus"]:
                self.genes[label] = Genes(names)
        self._parses_variants = BUNDLED in options.sources.get(VARIANT, [BUNDLED])
        self.labels: list[str] = [*self.lexicons, *[VARIANT] * self._parses_variants]
        self.added_attributes = ["gene", "gene_family"] if self.genes else []
        self._warned = {*self.labels, *options.sources}
        if setup.folder and fitted["sources"] == fitting.spelt(options.sources):
            self._warned.update(setup.labels)  # when the model was built
        self._warn_of_unserved(setup.labels)

    def link(self, document: Document) -> Document:
        entities = list(document.entities)
        places = defaultdict(list)
        for place, entity in enumerate(entities):
            places[entity.label].append(place)
        self._warn_of_unserved(places)
        defined = long_forms(document) if places else {}
        # Genes need the species, and variants need the genes.
        for label in sorted(places, key=lambda label: (label == VARIANT, label in self.genes)):
            if label in self.labels:
                mentions = [entities[place] for place in places[label]]
                linked = self._with_concepts(document.text, mentions, defined, entities)
                for place, mention in zip(places[label], linked, strict=True):
                    entities[place] = mention
        return replace(document, entities=entities)

    def candidates(self, term: str, label: str | None = None) -> list[Concept]:
        """All that a term may mean outside any document, the likeliest first."""
        found: list[Concept] = []
        for each in [each for each in dict.fromkeys(self.labels) if label in (None, each)]:
            if each in self.genes and not self._is_overridden(each, term):
                found += self.gene_reading(
                    term, [Entity(0, len(term), each, text=term)], {}, ()
                ).all()
            elif each in self.lexicons:
                found += self.lexicons[each].candidates(term)
            if each == VARIANT and self._parses_variants:
                found += variants.variant_concepts(term)
        distinct: dict[str, Concept] = {}
        for concept in sorted(found, key=lambda concept: -(concept.score or 0)):
            distinct.setdefault(concept.id, concept)
        return list(distinct.values())

    def concept(self, id: str, label: str) -> Concept | None:
        record = self.lexicons[label].names.record_of(id) if label in self.lexicons else None
        if record is None or record.id != id:
            return None
        return (
            self.genes[label].concept(record) if label in self.genes else Concept(id, record.name)
        )

    def gene_reading(
        self, text: str, mentions: Sequence[Entity], defined: LongForms, linked: Sequence[Entity]
    ) -> GeneReading:
        """Of one label's mentions. `linked` has the document's species and cell lines."""
        label = mentions[0].label
        organisms = Organisms(text, linked, self._organisms_of_cell_lines(text, linked))
        others = {entity.text for entity in linked if entity.label != label}
        return GeneReading(self.genes[label], mentions, defined, organisms, others)

    def save(self, folder: Path) -> None:
        for index in self._kept:
            store.save(index, folder)

    def _with_concepts(
        self, text: str, mentions: Sequence[Entity], defined: LongForms, entities: Sequence[Entity]
    ) -> Iterable[Entity]:
        """One label's mentions. Those that have concepts already keep them."""
        answers = self._answers(text, mentions, defined, entities)
        linked = [
            mention
            if mention.concepts or not found or min(c.score or 0 for c in found) < self.min_score
            else mention.linked_to(found)
            for mention, found in zip(mentions, answers, strict=True)
        ]
        if mentions[0].label in self.genes:
            return map(_with_family_marked, linked)
        if mentions[0].label == VARIANT:
            return variants.with_genes(text, linked, [e for e in entities if e.label in self.genes])
        return linked

    def _answers(
        self, text: str, mentions: Sequence[Entity], defined: LongForms, entities: Sequence[Entity]
    ) -> Iterator[Concepts]:
        label = mentions[0].label
        if label in self.genes:
            genes = self.gene_reading(text, mentions, defined, entities)
            for mention in mentions:
                names = [mention.text, *defined.get(mention.text, ())]
                own = [name for name in names if self._is_overridden(label, name)]
                yield (
                    self.lexicons[label].meaning(own[0]).concepts
                    if own
                    else genes.concepts(mention)
                )
        elif label == VARIANT and self._parses_variants:
            own_lexicon = self.lexicons.get(label)
            for mention in mentions:
                found = own_lexicon.meaning(mention.text).concepts if own_lexicon else ()
                yield found or variants.variant_concepts(mention.text, text)
        else:
            names = [_name_in(text, mention) for mention in mentions]
            reading = Reading(self.lexicons[label], text, dict.fromkeys(names), defined)
            answers = {name: reading.concepts(name) for name in dict.fromkeys(names)}
            if label == "Disease":
                causes = Causes(self.lexicons[label], text, entities)
                answers = {name: causes.settled(name, found) for name, found in answers.items()}
            yield from map(answers.__getitem__, names)

    def _is_overridden(self, label: str, name: str) -> bool:
        """Whether a user's plain list of genes, which knows no organisms, has a name."""
        names = self.lexicons[label].names
        is_plain = len(names.indexes) > 1 and label not in names.indexes[0].taxa
        return is_plain and bool(names.overriding(linking_key(name)))

    def _organisms_of_cell_lines(self, text: str, entities: Iterable[Entity]) -> dict[int, str]:
        """By where each line's name ends. A model or a corpus may not mark cell lines."""
        if not (lexicon := self.lexicons.get(CELL_LINE)):
            return {}
        names = {e.end: e.text for e in entities if e.label == CELL_LINE}
        for cells in _CELLS.finditer(text):
            if name := _LINE.search(text, max(cells.start() - 20, 0), cells.start()):
                names[name.end()] = name[0]
        ids = {end: c.id for end in names for c in lexicon.meaning(names[end]).concepts}
        records = {end: lexicon.names.record_of(id) for end, id in ids.items()}
        return {end: record.taxon for end, record in records.items() if record and record.taxon}

    def _warn_of_unserved(self, labels: Iterable[str]) -> None:
        for label in labels:
            if label not in self._warned:
                self._warned.add(label)
                log.warning(
                    f"the label {label!r} has no source in linker.sources, so it gets no ids. "
                    + suggest(label, self.labels).replace("Valid:", "These have one:")
                )


def _documents(sentences: Iterable[Sentence]) -> list[Document]:
    return list({id(s.document): s.document for s in sentences if s.document}.values())


def _name_in(text: str, mention: Entity) -> str:
    """With any "non-" that the mention lacks. C57BL/6 before "mice" is no cell line's name."""
    if mention.label == CELL_LINE and _STRAIN.match(text, mention.end):
        return ""
    is_negated = _NON.search(text, max(mention.start - 4, 0), mention.start)
    return f"non-{mention.text}" if is_negated else mention.text


def _with_family_marked(gene: Entity) -> Entity:
    if gene.concepts and gene.concepts[0].match == "broader":
        return gene.with_attributes(gene_family=True)
    return gene.with_attributes(gene_family=None) if "gene_family" in gene.attributes else gene
