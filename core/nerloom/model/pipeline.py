"""A model's steps in a row, and the batching that passes any number of documents through them."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from nerloom import collector
from nerloom.documents.document import Document
from nerloom.model.runner import Runner
from nerloom.model.segmenting import Segmenting
from nerloom.model.steps import Linking, Parsing, Recognising, Step
from nerloom.scoring.calibration import Calibration
from nerloom.scoring.concepts import spellings

SomeStep = TypeVar("SomeStep")

# Sentences are sorted by length within this much input, which also bounds the memory used.
CHUNK_CHARACTERS = 200_000
CHUNK_DOCUMENTS = 2000


@dataclass(frozen=True)
class Pipeline:
    steps: Sequence[Step]

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        for step in self.steps:
            documents = step(documents)
        return list(documents)

    def stream(self, documents: Iterable[Document]) -> Iterator[Document]:
        """While the network has one chunk, another thread segments and parses the next."""
        place = self._network_place()
        begin = collector.paused()(Pipeline(self.steps[:place]))
        finish = collector.paused()(Pipeline(self.steps[place:]))
        chunks = _chunks(documents)
        ready = begin(next(chunks))
        with ThreadPoolExecutor(1) as helper:
            for following in chunks:
                begun = helper.submit(begin, following)
                finished = finish(ready)
                ready = begun.result()  # first, as the caller may use the parser while we wait
                yield from finished
        yield from finish(ready)

    @property
    def network(self) -> Runner:
        return self.of_type(Recognising)[0].network

    def of_type(self, kind: type[SomeStep]) -> list[SomeStep]:
        return [step for step in self.steps if isinstance(step, kind)]

    def up_to_network(self) -> "Pipeline":
        """With the network's own scores."""
        return Pipeline([*self.steps[: self._network_place()], Recognising(self.network)])

    def link(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Give the mentions that documents have the linker's ids, in place of any others."""
        steps = Pipeline([_unlinked, *self.of_type(Segmenting), *self.of_type(Linking)])
        for chunk in _chunks(documents):
            yield from steps(chunk)

    def linked_gold(self, gold: Sequence[Document]) -> list[Document] | None:
        """The model's ids for the gold mentions, if it has a linker and they have ids to check."""
        return list(self.link(gold)) if self.of_type(Linking) and spellings(gold) else None

    def calibrated(self, calibration: Calibration) -> "Pipeline":
        steps = list(self.steps)
        steps[self._network_place()] = Recognising(self.network, calibration.__call__)
        return Pipeline(steps)

    def prepared(self, documents: Sequence[Document]) -> list[Document]:
        """Documents that are used again and again, with their words and with cached parses."""
        steps = self.steps[: self._network_place()]
        caching = [replace(s, cache=True) if isinstance(s, Parsing) else s for s in steps]
        return Pipeline(caching)(documents)

    def _network_place(self) -> int:
        places = (n for n, step in enumerate(self.steps) if isinstance(step, Recognising))
        return next(places, len(self.steps))


def _unlinked(documents: Sequence[Document]) -> list[Document]:
    return [replace(d, entities=[e.linked_to([]) for e in d.entities]) for d in documents]


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_DOCUMENTS:
            yield chunk
            chunk, size = [], 0
    yield chunk
