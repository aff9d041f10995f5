"""What the user's names do to a tagged document."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from nerloom.api import Concept, Document, Entity, Linker, Refiner, Setup, Vocabulary, suggest
from nerloom_terminology.index.keys import key_of
from nerloom_terminology.vocabulary.index import Match, NameIndex, compiled, content_of
from nerloom_terminology.vocabulary.meanings import Meanings, concepts_of
from nerloom_terminology.vocabulary.reading import NameFile

log = logging.getLogger("nerloom")

SAVED = "names.index"


class Listed(Refiner):
    """`names`. It stands anywhere among the refiners, and later steps build on what it finds."""

    linker: Linker | None = None

    @classmethod
    def check(cls, options: Any) -> None:
        compiled(cls.files(options, ()), None)

    @classmethod
    def files(cls, options: Any, labels: Sequence[str]) -> list[NameFile]:
        added = [NameFile(path, label) for label, path in options.add.items()]
        return added + ([NameFile(options.veto, None)] if options.veto else [])

    def __init__(self, options: Any, setup: Setup) -> None:
        super().__init__(options, setup)
        self.override: bool | None = getattr(options, "override", None)
        self.index = self._open(self.files(options, setup.labels), setup)
        self.meanings = Meanings(self.index, setup.labels)
        self.added_labels = self.meanings.added_labels
        for label in self.meanings.unknown_labels:
            hint = suggest(label, [*setup.labels, *self.added_labels])
            log.warning(f"names are to be dropped from {label!r}, which is no label. {hint}")

    def save(self, folder: Path) -> None:
        (folder / SAVED).write_bytes(self.index.file.bytes)

    def refine(self, document: Document) -> Document:
        earlier = _Mentions(e for e in document.entities if not self.meanings.drops(e))
        own, replaced = list[Entity](), set[Entity]()
        for matches in self.meanings.find(document):
            start, end = matches[0].place
            if own and start < own[-1].end:
                continue
            touched = earlier.touching(start, end)
            mention = self._mention(document.text, matches, touched)
            longer = [] if self.override else [e for e in touched if _contains(e, mention)]
            if not self._yields(mention, touched, longer):
                own.append(mention)
                replaced.update(entity for entity in touched if entity not in longer)
        others = [self._linked(entity) for entity in earlier.all if entity not in replaced]
        return replace(document, entities=sorted([*others, *own], key=_place))

    def _open(self, files: Sequence[NameFile], setup: Setup) -> NameIndex:
        """A saved model has its own copy, unless an early release saved it."""
        ignore_case = getattr(self.options, "ignore_case", None)
        paths = ", ".join(str(file.path) for file in files)
        is_named_anew = {"add", "veto", "file", "label"}.intersection(setup.overridden)
        if is_named_anew or not (setup.folder and (setup.folder / SAVED).exists()):
            index = compiled(files, ignore_case)
            for note in index.file.header["notes"]:
                log.warning(f"{paths}: {note}")
            return index
        index = NameIndex(setup.folder / SAVED, ignore_case)
        is_there = all(file.path.is_file() for file in files)
        if is_there and content_of(files) != index.file.header["content"]:
            log.warning(f"{paths}: changed since the model was saved, which uses its own copy.")
        return index

    def _mention(self, text: str, matches: Sequence[Match], touched: Sequence[Entity]) -> Entity:
        """Of a name with several labels, the model's own mention decides."""
        start, end = matches[0].place
        labels = self.meanings.nearest_labels(matches)
        same = (e for e in touched if e.ranges == ((start, end),) and e.label in labels)
        mention = next(same, None) or Entity(start, end, labels[0], text=text[start:end])
        return replace(self._with_concepts(mention, matches), score=1.0)

    def _yields(self, mention: Entity, touched: Sequence[Entity], longer: Sequence[Entity]) -> bool:
        """Whether the mentions that a name touches are left as they are."""
        if self.override is False:
            return bool(touched)
        return any(not self.linker or _is_part_of(entity, mention) for entity in longer)

    def _linked(self, entity: Entity) -> Entity:
        matches = self.index.matches(entity.text)
        return self._with_concepts(entity, matches) if matches else entity

    def _with_concepts(self, entity: Entity, matches: Sequence[Match]) -> Entity:
        if not (concepts := self.meanings.concepts(matches, entity.label)):
            return entity
        described = [self._described(concept, entity.label) for concept in concepts]
        return entity.with_attributes(gene_family=None).linked_to(described)

    def _described(self, own: Concept, label: str) -> Concept:
        """An id that the linker's terminology has keeps its name and organism there."""
        known = self.linker and self.linker.concept(own.id, label)
        return known._replace(score=own.score, match=own.match) if known else own


class OwnNames(Listed, Vocabulary):
    """`vocabulary`. It comes after the linker, which links only the mentions that it adds."""

    @classmethod
    def files(cls, options: Any, labels: Sequence[str]) -> list[NameFile]:
        stem = _stem(options.file)
        named = next((label for label in labels if key_of(label) == key_of(stem)), stem)
        return [NameFile(options.file, options.label or named)]

    def __init__(self, options: Any, setup: Setup) -> None:
        super().__init__(options, setup)
        self._model_labels, stem = setup.labels, _stem(options.file)
        is_guessed = not setup.folder and not options.label and stem not in setup.labels
        if is_guessed and self.added_labels == [stem]:
            log.warning(
                f"the names in {options.file} get the label {stem!r}. "
                f"For another, give the vocabulary as LABEL={options.file}."
            )

    def refine(self, document: Document) -> Document:
        refined = super().refine(document)
        if not self.linker:
            return refined
        labels = self.linker.labels or self._model_labels
        earlier = {(entity.ranges, entity.label) for entity in document.entities}
        linkable = [entity for entity in refined.entities if entity.label in labels]
        bare = {e for e in linkable if not e.concepts and (e.ranges, e.label) not in earlier}
        if not bare:
            return refined
        linked = self.linker.link(replace(refined, entities=linkable)).entities
        answers = {old: new for old, new in zip(linkable, linked, strict=True) if old in bare}
        return replace(refined, entities=[answers.get(e, e) for e in refined.entities])

    def link(self, document: Document) -> Document:
        return replace(document, entities=list(map(self._linked, document.entities)))

    def candidates(self, term: str, label: str | None = None) -> list[Concept]:
        return [
            self._described(concept, self.meanings.label_of(match.name))
            for match in self.meanings.with_ids(self.index.matches(term), label)
            for concept in concepts_of(match.name)
        ]


class _Mentions:
    """A document's mentions, by their places."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self.all = sorted(entities, key=_place)
        self._starts = [entity.start for entity in self.all]
        self._reach = list(accumulate((entity.end for entity in self.all), max))

    def touching(self, start: int, end: int) -> list[Entity]:
        near = self.all[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [e for e in near if any(first < end and start < last for first, last in e.ranges)]


def _place(entity: Entity) -> tuple[int, int]:
    return entity.start, entity.end


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _contains(outer: Entity, inner: Entity) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and outer.ranges != inner.ranges


def _is_part_of(longer: Entity, own: Entity) -> bool:
    """As "insulin" is of "insulin resistance". A longer mention with no id may be a wrong guess."""
    if longer.label == own.label:
        return bool(longer.concepts or not own.concepts)
    return any(concept.match not in ("near", "broader") for concept in longer.concepts)
