"""What the user's names do to a tagged document."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import Any

from nerloom.api import (
    Concept,
    Document,
    Entity,
    Linker,
    Offsets,
    Refiner,
    Setup,
    Vocabulary,
    suggest,
)
from nerloom_terminology.index.keys import key_of
from nerloom_terminology.vocabulary.index import NameIndex, compiled, content_of
from nerloom_terminology.vocabulary.meanings import Meanings
from nerloom_terminology.vocabulary.reading import NameFile

log = logging.getLogger("nerloom")

SAVED = "names.index"
_place = attrgetter("start", "end")


class Listed(Refiner):
    """`names`. It stands anywhere among the refiners, and later steps build on what it finds."""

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
        self.meanings = Meanings(self._open(self.files(options, setup.labels), setup), setup.labels)
        self.added_labels = self.meanings.added_labels
        for label in self.meanings.unknown_labels:
            hint = suggest(label, [*setup.labels, *self.added_labels])
            log.warning(f"names are to be dropped from {label!r}, which is no label. {hint}")

    def save(self, folder: Path) -> None:
        (folder / SAVED).write_bytes(self.meanings.index.file.bytes)

    def refine(self, document: Document) -> Document:
        meaning = self.meanings.of
        kept = (e for e in document.entities if not meaning(e.text).is_dropped_from(e.label))
        earlier, own, replaced = _Mentions(kept), list[Entity](), set[Entity]()
        for start, end in self._places(document):
            if (own and start < own[-1].end) or not meaning(
                text := document.text[start:end]
            ).labels:
                continue
            touched = earlier.touching(start, end)
            mention = self._mention(text, start, touched)
            if touched:
                longer = [] if self.override else [e for e in touched if _contains(e, mention)]
                if self.override is False or any(self._hides(e, mention) for e in longer):
                    continue
                replaced.update(entity for entity in touched if entity not in longer)
            own.append(mention)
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

    def _places(self, document: Document) -> Iterator[Offsets]:
        """No name runs on into another sentence, as from a heading into its paragraph."""
        sentence_starts = [words[0][0] for words in document.words or () if words]
        for start, end in self.meanings.index.find(document.text) if self.added_labels else ():
            is_cut = bisect_right(sentence_starts, start) < bisect_left(sentence_starts, end)
            if not is_cut or "." in document.text[start:end]:  # as in "St. John's wort"
                yield start, end

    def _mention(self, text: str, start: int, touched: Sequence[Entity]) -> Entity:
        """Of a name with several labels, the model's own mention decides."""
        (labels, _, concepts), end = self.meanings.of(text), start + len(text)
        for entity in touched:
            if entity.label in labels and entity.ranges == ((start, end),):
                return replace(self._linked(entity), score=1.0)
        return Entity(start, end, labels[0], text=text, score=1.0, concepts=concepts[labels[0]])

    def _linked(self, entity: Entity) -> Entity:
        if not (concepts := self.meanings.of(entity.text).concepts.get(entity.label)):
            return entity
        if "gene_family" in entity.attributes:  # The linker said so of its own id.
            entity = entity.with_attributes(gene_family=None)
        return entity.linked_to(concepts)

    def _hides(self, longer: Entity, own: Entity) -> bool:
        """As "insulin resistance" hides "insulin", unless the linker shows it to be a guess."""
        if not self.meanings.linker:
            return True
        if longer.label == own.label:
            return bool(longer.concepts or not own.concepts)
        return any(concept.match not in ("near", "broader") for concept in longer.concepts)


class OwnNames(Listed, Vocabulary):
    """`vocabulary`. It comes after the linker, which links only the mentions that it adds."""

    @classmethod
    def files(cls, options: Any, labels: Sequence[str]) -> list[NameFile]:
        stem = _stem(options.file)
        named = next((label for label in labels if key_of(label) == key_of(stem)), stem)
        return [NameFile(options.file, options.label or named)]

    def __init__(self, options: Any, setup: Setup) -> None:
        super().__init__(options, setup)
        stem = _stem(options.file)
        is_guessed = not setup.folder and not options.label and stem not in setup.labels
        if is_guessed and self.added_labels == [stem]:
            log.warning(
                f"the names in {options.file} get the label {stem!r}. "
                f"For another, give the vocabulary as LABEL={options.file}."
            )

    def follow(self, linker: Linker) -> None:
        self.meanings.linker = linker

    def refine(self, document: Document) -> Document:
        refined = super().refine(document)
        if not (linker := self.meanings.linker):
            return refined
        labels = linker.labels or self.meanings.model_labels
        earlier = {(e.start, e.end, e.label) for e in document.entities if not e.concepts}
        linkable = [entity for entity in refined.entities if entity.label in labels]
        bare = {e for e in linkable if not e.concepts and (e.start, e.end, e.label) not in earlier}
        if not bare:
            return refined
        linked = linker.link(replace(refined, entities=linkable)).entities
        answers = {old: new for old, new in zip(linkable, linked, strict=True) if old in bare}
        return replace(refined, entities=[answers.get(e, e) for e in refined.entities])

    def link(self, document: Document) -> Document:
        return replace(document, entities=list(map(self._linked, document.entities)))

    def candidates(self, term: str, label: str | None = None) -> list[Concept]:
        return self.meanings.candidates(term, label)


class _Mentions:
    """A document's mentions, by their places."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self.all = sorted(entities, key=_place)
        self._starts = [entity.start for entity in self.all]
        self._reach = list(accumulate((entity.end for entity in self.all), max))

    def touching(self, start: int, end: int) -> list[Entity]:
        near = self.all[bisect_right(self._reach, start) : bisect_left(self._starts, end)]
        return [e for e in near if any(first < end and start < last for first, last in e.ranges)]


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _contains(outer: Entity, inner: Entity) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and outer.ranges != inner.ranges
