"""The way of a document through a model's components."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from nerloom.contracts.parts import Parser, Refiner, Segmenter
from nerloom.documents.document import Document, Entity, Offsets
from nerloom.documents.sentence import Sentence, Span
from nerloom.model import stretches
from nerloom.model.parsing import with_parses
from nerloom.model.runner import Example, Runner
from nerloom.scoring.calibration import Calibration

BATCH_PIECES = 2048
# Sentences are sorted by length within this much input, which also bounds the memory used.
CHUNK_CHARACTERS = 200_000
CHUNK_DOCUMENTS = 2000
CHUNK_SENTENCES = 2000

Rows = Sequence[Sequence[Offsets]]
Prepared = list[list[Example]]
"""For each sentence, its stretches."""


class Chunk(NamedTuple):
    located: list[tuple[Document, Rows]]
    prepared: Prepared
    later: Iterator[Sentence]
    """What is left of a very long document."""


@dataclass(frozen=True)
class Pipeline:
    segmenter: Segmenter
    parser: Parser | None
    network: Runner
    refiners: Sequence[Refiner]
    calibration: Calibration | None = None
    min_score: float = 0

    def tag(self, documents: Iterable[Document], *, cache_parses: bool) -> Iterator[Document]:
        """While the network has one chunk, another thread segments and parses the next."""
        chunks = _chunks(documents)
        ready = self._begin(next(chunks), cache_parses)
        with ThreadPoolExecutor(1) as helper:
            for following in chunks:
                begun = helper.submit(self._begin, following, cache_parses)
                found = self._predict(ready.prepared)
                upcoming = begun.result()  # so no parser ever works in two threads at once
                yield from self._finish(ready, found, cache_parses)
                ready = upcoming
        yield from self._finish(ready, self._predict(ready.prepared), cache_parses)

    def examples(self, documents: Sequence[Document]) -> list[Example]:
        """What the network would get for the first sentences."""
        return [example for row in self._begin(documents, True).prepared for example in row]

    def _begin(self, documents: Sequence[Document], cache: bool) -> Chunk:
        located = [(document, locate(document, self.segmenter)) for document in documents]
        sentences = (Sentence(words_of(d, words)) for d, rows in located for words in rows)
        return Chunk(located, self._prepare(sentences, cache), sentences)

    def _prepare(self, sentences: Iterator[Sentence], cache: bool) -> Prepared:
        parsed = with_parses(list(islice(sentences, CHUNK_SENTENCES)), self.parser, cache=cache)
        return [list(map(self.network.prepare, stretches.cut(sentence))) for sentence in parsed]

    def _predict(self, prepared: Prepared) -> list[Sequence[Span]]:
        examples = [example for row in prepared for example in row]
        spans = iter(self.network.predict(examples, BATCH_PIECES))
        return [stretches.join(list(islice(spans, len(row)))) for row in prepared]

    def _finish(self, chunk: Chunk, found: list[Sequence[Span]], cache: bool) -> Iterator[Document]:
        while prepared := self._prepare(chunk.later, cache):
            found += self._predict(prepared)
        calibrated, by_sentence = self.calibration or float, iter(found)
        for document, rows in chunk.located:
            entities = []
            for words in rows:
                for first, stop, label, score in sorted(next(by_sentence)):
                    start, end = words[first][0], words[stop - 1][1]
                    text = document.text[start:end]
                    entities.append(Entity(start, end, label, text=text, score=calibrated(score)))
            tagged = replace(document, entities=entities)
            for refiner in self.refiners:
                tagged = refiner.refine(tagged)
            if self.min_score:
                kept = [e for e in tagged.entities if e.score is None or e.score >= self.min_score]
                tagged = replace(tagged, entities=kept)
            yield tagged


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_DOCUMENTS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def locate(document: Document, segmenter: Segmenter) -> Rows:
    return document.sentences or segmenter.segment(document.text)


def words_of(document: Document, sentence: Sequence[Offsets]) -> list[str]:
    text = document.text
    words = [text[start:end] for start, end in sentence]
    if text.isascii() or "".join(words).isprintable():
        return words
    # Tokenizers refuse half of a surrogate pair, which JSON can hold.
    return [word.encode(errors="replace").decode() for word in words]
