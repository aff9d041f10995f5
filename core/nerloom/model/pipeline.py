"""Passes any number of documents through some steps, a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from nerloom import collector
from nerloom.contracts.parts import PipelineStep
from nerloom.documents.document import Document
from nerloom.documents.plain import on_plain_text
from nerloom.model.parsing import Parsing
from nerloom.model.segmenting import Segmenting

Steps = Sequence[PipelineStep]
Kind = TypeVar("Kind")

# Sentences are sorted by length within this much input, which also bounds the memory used.
CHUNK_CHARACTERS = 200_000
CHUNK_DOCUMENTS = 2000


def stream(steps: Steps, documents: Iterable[Document]) -> Iterator[Document]:
    """While the later steps have one chunk, another thread has any parser parse the next."""
    early, chunks = _early(steps), _chunks(documents)
    if not of_type(steps, Parsing):
        for chunk in chunks:
            yield from run(steps, chunk)
        return
    later = steps[len(early) :]
    ready = run(early, next(chunks))
    with ThreadPoolExecutor(1) as helper:
        for following in chunks:
            begun = helper.submit(run, early, following)
            finished = run(later, ready)
            ready = begun.result()  # first, as the caller may use the parser while we wait
            yield from finished
    yield from run(later, ready)


@collector.paused()
def run(steps: Steps, documents: Sequence[Document]) -> list[Document]:
    """The steps see the texts without markup, and their results have the offsets as given."""

    def through_all(plain: Sequence[Document]) -> list[Document]:
        for step in steps:
            plain = step(plain)
        return list(plain)

    return on_plain_text(through_all, documents)


def prepared(steps: Steps, documents: Sequence[Document]) -> list[Document]:
    """Documents that are used again and again, with their words and with cached parses."""
    caching = [replace(s, cache=True) if isinstance(s, Parsing) else s for s in _early(steps)]
    return run(caching, documents)


def of_type(steps: Steps, kind: type[Kind]) -> list[Kind]:
    return [step for step in steps if isinstance(step, kind)]


def labels_of(steps: Steps) -> list[str]:
    return list(dict.fromkeys(label for step in steps for label in step.added_labels))


def _early(steps: Steps) -> Steps:
    return [step for step in steps if isinstance(step, Segmenting | Parsing)]


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_DOCUMENTS:
            yield chunk
            chunk, size = [], 0
    yield chunk
