"""The steps of a model. Each takes documents and gives them back with something more."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from nerloom.contracts.parts import Linker, Parser, Refiner
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.gapped import GappedSpan
from nerloom.documents.sentence import Sentence, sentences_of
from nerloom.model import windows
from nerloom.model.parsing import parse_sentences
from nerloom.model.runner import Found, Runner

Step = Callable[[Sequence[Document]], list[Document]]

BATCH_PIECES = 2048
# So many sentences are prepared at a time, which bounds the memory for a very long document.
PREPARED = 2000


@dataclass(frozen=True)
class Parsing:
    """Gives parses to each document that has none yet."""

    parser: Parser
    cache: bool = False

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        words = [s.words for d in documents if d.parses is None for s in sentences_of(d)]
        parses = iter(parse_sentences(self.parser, words, cache=self.cache))
        return [
            replace(d, parses=list(islice(parses, len(d.words or ())))) if d.parses is None else d
            for d in documents
        ]


@dataclass(frozen=True)
class Recognising:
    """Replaces each document's entities with those that the network finds."""

    network: Runner
    calibration: Callable[[float], float] = float
    """Turns the network's own scores into those given out. By default they stay."""

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        # A stage can reach the document, and must not find the answers there.
        blank = [replace(d, entities=()) if d.entities else d for d in documents]
        found = self._spans(chain.from_iterable(map(sentences_of, blank)))
        return [replace(d, entities=list(self._entities(d, found))) for d in blank]

    def _spans(self, sentences: Iterator[Sentence]) -> Iterator[Found]:
        while pieces := [windows.cut(sentence) for sentence in islice(sentences, PREPARED)]:
            examples = [self.network.prepare(stretch) for cut in pieces for stretch in cut]
            spans = iter(self.network.predict(examples, BATCH_PIECES))
            for cut in pieces:
                yield windows.join(list(islice(spans, len(cut))))

    def _entities(self, document: Document, found: Iterator[Found]) -> Iterator[Entity]:
        for words in document.words or ():
            for span in sorted(next(found)):
                first, stop, label, score = span[:4]
                start, end = words[first][0], words[stop - 1][1]
                text = document.text[start:end]
                entity = Entity(start, end, label, text=text, score=self.calibration(float(score)))
                if isinstance(span, GappedSpan) and len(span.fragments) > 1:
                    fragments = tuple((words[a][0], words[b - 1][1]) for a, b in span.fragments)
                    entity = replace(entity, fragments=fragments)
                    entity = replace(entity, text=entity.covered(document.text))
                yield entity


@dataclass(frozen=True)
class Refining:
    refiner: Refiner

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [replace(self.refiner.refine(d), words=d.words, parses=d.parses) for d in documents]


@dataclass(frozen=True)
class DroppingUnsure:
    min_score: float

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [replace(d, entities=list(filter(self._is_sure, d.entities))) for d in documents]

    def _is_sure(self, entity: Entity) -> bool:
        return entity.score is None or entity.score >= self.min_score


@dataclass(frozen=True)
class Linking:
    linker: Linker

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [replace(self.linker.link(d), words=d.words, parses=d.parses) for d in documents]
