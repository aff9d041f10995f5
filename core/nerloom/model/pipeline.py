"""The way of a document through a model's components."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from nerloom.contracts.parts import Parser, Refiner, Segmenter
from nerloom.documents.document import Document, Entity, Offsets
from nerloom.documents.sentence import Sentence, Span
from nerloom.model import stretches
from nerloom.model.network import Network
from nerloom.model.parsing import with_parses
from nerloom.scoring.calibration import Calibration

BATCH_PIECES = 2048
# Sentences are sorted by length within this much input, which also bounds the memory used.
CHUNK_CHARACTERS = 100_000
CHUNK_DOCUMENTS = 2000
CHUNK_SENTENCES = 2000


@dataclass(frozen=True)
class Pipeline:
    segmenter: Segmenter
    parser: Parser | None
    network: Network
    refiners: Sequence[Refiner]
    calibration: Calibration | None = None
    min_score: float = 0

    def tag(self, documents: Iterable[Document], *, cache_parses: bool) -> Iterator[Document]:
        chunk, size = [], 0
        for document in documents:
            chunk.append(document)
            size += len(document.text)
            if size >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_DOCUMENTS:
                yield from self._tag_chunk(chunk, cache_parses)
                chunk, size = [], 0
        yield from self._tag_chunk(chunk, cache_parses)

    def _tag_chunk(self, documents: Sequence[Document], cache_parses: bool) -> Iterator[Document]:
        located = [(document, locate(document, self.segmenter)) for document in documents]
        sentences = (Sentence(words_of(d, words)) for d, rows in located for words in rows)
        found = self._predict(sentences, cache_parses)
        calibrated = self.calibration or float
        for document, rows in located:
            entities = [
                Entity(words[start][0], words[end - 1][1], label, score=calibrated(score))
                for words in rows
                for start, end, label, score in sorted(next(found))
            ]
            tagged = replace(document, entities=entities)
            for refiner in self.refiners:
                tagged = refiner.refine(tagged)
            kept = [e for e in tagged.entities if e.score is None or e.score >= self.min_score]
            yield replace(tagged, entities=kept)

    def _predict(self, sentences: Iterator[Sentence], cache: bool) -> Iterator[Sequence[Span]]:
        network = self.network
        while chunk := list(islice(sentences, CHUNK_SENTENCES)):
            cut = [stretches.cut(s) for s in with_parses(chunk, self.parser, cache=cache)]
            examples = [network.prepare(stretch) for parts in cut for stretch in parts]
            spans = iter(network.predict(examples, BATCH_PIECES))
            yield from (stretches.join(list(islice(spans, len(parts)))) for parts in cut)


def locate(document: Document, segmenter: Segmenter) -> Sequence[Sequence[Offsets]]:
    return document.sentences or segmenter.segment(document.text)


def words_of(document: Document, sentence: Sequence[Offsets]) -> list[str]:
    # Tokenizers refuse half of a surrogate pair, which JSON can hold.
    return [document.text[start:end].encode(errors="replace").decode() for start, end in sentence]
