"""Tagging replaces the mentions that an input has, and says so."""

from collections.abc import Iterator

from nerloom.documents.document import Document
from nerloom.errors import log


def noting_mentions(documents: Iterator[Document]) -> Iterator[Document]:
    replaced = 0
    for document in documents:
        replaced += len(document.entities)
        yield document
    if replaced:
        log.warning(f"the output has the model's mentions, not the input's {replaced:,}.")
