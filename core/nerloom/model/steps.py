"""The step that finds mentions, and the one that filters them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from nerloom.contracts.parts import PipelineStep
from nerloom.contracts.portable import Portable
from nerloom.data.segmenting import in_sections
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.metadata import SECTION_TYPES, sections_of
from nerloom.documents.sentence import Sentence, Span, all_sentences
from nerloom.errors import NerloomError, log, suggest
from nerloom.model import windows
from nerloom.model.runner import Runner
from nerloom.scoring.calibration import Calibration

# So many sentences are prepared at a time, which bounds the memory for a very long document.
PREPARED = 2000


@dataclass
class Recognising(PipelineStep):
    """Replaces each document's entities with those that a network finds, on any backend."""

    network: Runner
    added_labels: Sequence[str] = ()
    calibration: Mapping[str, Calibration] = field(default_factory=dict)
    """By label. A label without one keeps the decoder's own scores."""
    parsing: bool = False
    """Whether a head that gives parses runs too. In a model with no labels, only that one runs."""

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        # A stage can reach the document, and must not find the answers there.
        done = [
            replace(d, entities=(), trees=()) if d.entities or d.trees else d for d in documents
        ]
        head = self.network.parsing_head
        if self.added_labels or head is None:
            done = _annotated(done, self.network.decoder, self.spans)
        if head is not None and (self.parsing or not self.added_labels):
            done = _annotated(done, head, self._parsed_words)
        return done

    def spans(self, sentences: Iterator[Sentence]) -> Iterator[list[Span]]:
        """The mentions of each sentence, with calibrated scores."""
        for spans in self._by_window(sentences, self.network.predict):
            yield list(map(self._calibrated, windows.join(spans)))

    def _parsed_words(self, sentences: Iterator[Sentence]) -> Iterator[Sequence[Any]]:
        predict = partial(self.network.decoded, self.network.parsing_head, self.network.run_head)
        return map(windows.join_by_word, self._by_window(sentences, predict))

    def _by_window(
        self, sentences: Iterator[Sentence], predict: Callable[..., Sequence[Any]]
    ) -> Iterator[list[Any]]:
        while batch := [windows.cut(sentence) for sentence in islice(sentences, PREPARED)]:
            examples = [self.network.prepare(window) for cut in batch for window in cut]
            answers = iter(predict(examples, self.network.batch_pieces))
            for cut in batch:
                yield list(islice(answers, len(cut)))

    def _calibrated(self, span: Span) -> Span:
        line = self.calibration.get(span.label)
        return Span(*span[:3], line(span.score), span.fragments) if line else span


def _annotated(
    documents: Sequence[Document], head: Portable, answer: Callable[..., Iterator[Any]]
) -> list[Document]:
    found = answer(all_sentences(documents))
    return [head.annotate(d, list(islice(found, len(d.words or ())))) for d in documents]


def with_parsing_head(steps: Sequence[PipelineStep]) -> list[PipelineStep]:
    """The same steps, but a network that has learned to parse does so."""
    return [replace(s, parsing=True) if isinstance(s, Recognising) else s for s in steps]


@dataclass
class Filter(PipelineStep):
    """Keeps the mentions that score enough, and have one of any labels and section types listed.

    It comes last, as a mention that is left out may still define an abbreviation or an organism.
    """

    min_score: float = 0
    only: Collection[str] = ()
    sections: Collection[str] = ()

    def __post_init__(self) -> None:
        self._has_warned = False
        if not 0 <= self.min_score <= 1:
            raise NerloomError(f"the minimum score must be from 0 to 1; got {self.min_score}.")

    def among(self, labels: Collection[str]) -> "Filter":
        """The filter in a model with these labels, or an error that says what is wrong with it."""
        for option, given, noun, valid in [
            ("only", self.only, "label", labels),
            ("sections", self.sections, "section type", SECTION_TYPES),
        ]:
            if isinstance(given, str):
                raise NerloomError(f"`{option}` takes a list of {noun}s: {option}=[{given!r}].")
            for name in given:
                if name not in valid:
                    raise NerloomError(f"the model has no {noun} {name!r}. {suggest(name, valid)}")
        return Filter(self.min_score, sorted(self.only), sorted(self.sections))

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        if not (self.min_score or self.only or self.sections):
            return list(documents)
        return [replace(d, entities=list(filter(self._keeps, self._placed(d)))) for d in documents]

    def _keeps(self, entity: Entity) -> bool:
        is_sure = entity.score is None or entity.score >= self.min_score
        return is_sure and (not self.only or entity.label in self.only)

    def _placed(self, document: Document) -> Sequence[Entity]:
        if not self.sections:
            return document.entities
        if not (self._has_warned or "other" in self.sections or sections_of(document)):
            self._has_warned = True
            log.warning(
                f"a text with no sections, such as {document.id!r}, is of the type `other`, "
                "so its mentions are left out."
            )
        is_wanted = in_sections(document, self.sections)
        return [entity for entity in document.entities if is_wanted(entity.start)]
