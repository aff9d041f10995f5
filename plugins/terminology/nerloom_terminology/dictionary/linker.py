"""Links each mention within its label, and keeps its terminology with the model."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerloom.api import Concept, Document, Entity, Linker, Sentence, Setup, suggest
from nerloom_terminology import BUNDLED, DictionaryOptions
from nerloom_terminology.dictionary.abbreviations import long_forms
from nerloom_terminology.dictionary.learning import learn
from nerloom_terminology.dictionary.lexicon import Lexicon
from nerloom_terminology.dictionary.organisms import TAXA, with_orthologs_noted
from nerloom_terminology.dictionary.reading import Reading
from nerloom_terminology.dictionary.weighing import OWN, all_weights
from nerloom_terminology.index import store
from nerloom_terminology.index.index import Index
from nerloom_terminology.terminology import Sources, files_of, indexes_of

log = logging.getLogger("nerloom")

MIN_SCORE = 0.5
# A near miss is mostly a broader or narrower disease, where for a chemical it is another substance.
MIN_DISEASE_SCORE = 0.15


class Dictionary(Linker):
    """Exact and normalised names, abbreviations, ids seen in training, then the nearest name."""

    @classmethod
    def check(cls, options: DictionaryOptions) -> None:
        indexes_of(options.sources)

    @classmethod
    def fit(cls, options: DictionaryOptions, sentences: Sequence[Sentence]) -> dict[str, Any]:
        documents = {id(s.document): s.document for s in sentences if s.document}
        return fitted_on(options.sources, list(documents.values()))

    @classmethod
    def refit(cls, options: DictionaryOptions, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        if not all(path.exists() for paths in files_of(options.sources).values() for path in paths):
            return fitted
        new = cls.fit(options, sentences)
        for label, learned in new["learned"].items():
            if new["indexes"] == fitted["indexes"]:
                old = fitted["learned"][label]
                for key, counts in old["seen"].items():
                    learned["seen"][key] = Counter(counts) + Counter(learned["seen"].get(key))
                learned["names"] |= old["names"]
                learned["unlisted"] = sorted({*learned["unlisted"], *old["unlisted"]})
        return new

    def __init__(self, options: DictionaryOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        fitted, folder = setup.fitted, setup.folder
        is_as_saved = fitted["sources"] == _spelt(options.sources)
        if folder and is_as_saved and "sources" not in setup.overridden:
            served = [
                (store.saved(folder, saved["vocabulary"], saved["checksum"]), saved["labels"])
                for saved in fitted["indexes"]
            ]
            _warn_if_edited(options.sources, fitted["content"])
            # That some of the model's labels have no source was said when it was built.
            self.unserved = set(setup.labels)
        else:
            served = indexes_of(options.sources)
            self.unserved = set()
        self.indexes = [index for index, _ in served]
        self.lexicons: dict[str, Lexicon] = {}
        self.min_scores: dict[str, float] = {}
        for label, indexes in _by_label(served).items():
            is_bundled = BUNDLED in options.sources.get(label, [BUNDLED])
            weights = all_weights()[label if is_bundled else OWN]
            learned = _still_true(fitted, label, indexes)
            self.lexicons[label] = Lexicon(label, indexes, learned, weights)
            default = MIN_DISEASE_SCORE if is_bundled and label == "Disease" else MIN_SCORE
            self.min_scores[label] = default if options.min_score is None else options.min_score
        self.labels = list(self.lexicons)
        self._warn_of_unserved(setup.labels)

    def link(self, document: Document) -> Document:
        readings = self.readings(document)
        concepts = {
            (label, name): self._concepts(reading, name)
            for label, reading in readings.items()
            for name in reading.names
        }
        linked = [e.linked_to(concepts.get((e.label, e.text), ())) for e in document.entities]
        if "Gene" in readings and _has_species(concepts.values()):
            linked = list(with_orthologs_noted(linked))
        return replace(document, entities=linked)

    def readings(self, document: Document) -> dict[str, Reading]:
        """One for each label of the document that has a terminology."""
        mentions: dict[str, list[Entity]] = defaultdict(list)
        for entity in document.entities:
            mentions[entity.label].append(entity)
        self._warn_of_unserved(mentions)
        meanings = long_forms(document) if mentions else {}
        return {
            label: Reading(self.lexicons[label], document.text, mentions[label], meanings)
            for label in mentions
            if label in self.lexicons
        }

    def save(self, folder: Path) -> None:
        for index in self.indexes:
            store.save(index, folder)

    def _concepts(self, reading: Reading, name: str) -> list[Concept]:
        ids, score = reading.answer(name)
        if score < self.min_scores[reading.lexicon.label]:
            return []
        return [Concept(id, reading.lexicon.name_of(id), round(score, 4)) for id in ids]

    def _warn_of_unserved(self, labels: Iterable[str]) -> None:
        for label in labels:
            if label not in self.lexicons and label not in self.unserved:
                self.unserved.add(label)
                log.warning(
                    f"the label {label!r} has no source in linker.sources, so it gets no ids. "
                    + suggest(label, self.lexicons).replace("Valid:", "These have one:")
                )


def fitted_on(sources: Sources, documents: Sequence[Document]) -> dict[str, Any]:
    """Which indexes the sources gave, and what the documents teach of each label."""
    served = indexes_of(sources)
    return {
        "sources": _spelt(sources),
        "content": store.content_of(files_of(sources)),
        "indexes": [
            {"vocabulary": index.vocabulary, "checksum": index.checksum, "labels": labels}
            for index, labels in served
        ],
        "learned": {
            label: learn(label, indexes, documents) for label, indexes in _by_label(served).items()
        },
    }


def _has_species(answers: Iterable[Sequence[Concept]]) -> bool:
    return any(concept.id.startswith(TAXA) for concepts in answers for concept in concepts)


def _still_true(fitted: dict[str, Any], label: str, indexes: Sequence[Index]) -> Any:
    """What training taught of a label, unless the label now has another terminology."""
    then = [saved["checksum"] for saved in fitted["indexes"] if label in saved["labels"]]
    if then == [index.checksum for index in indexes]:
        return fitted["learned"][label]
    if fitted["learned"].get(label, {}).get("seen"):
        log.warning(f"{label} has other sources than in training, so the ids seen then are unused.")
    return learn(label, indexes, [])


def _warn_if_edited(sources: Sources, content: str) -> None:
    files = files_of(sources)
    paths = [path for listed in files.values() for path in listed]
    if paths and all(map(Path.is_file, paths)) and store.content_of(files) != content:
        log.warning(
            f"{', '.join(map(str, paths))}: changed since the model was built, which links by its "
            "own copy. To use the new content, name the file with --set linker.sources."
        )


def _by_label(served: Sequence[tuple[Index, Sequence[str]]]) -> dict[str, list[Index]]:
    indexes = defaultdict(list)
    for index, labels in served:
        for label in labels:
            indexes[label].append(index)
    return indexes


def _spelt(sources: Sources) -> dict[str, list[str]]:
    return {label: [path.as_posix() for path in paths] for label, paths in sources.items()}
