"""Renaming, merging and dropping labels."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from nerloom.documents.document import Document
from nerloom.documents.entity import UNTYPED
from nerloom.errors import NerloomError, suggest

Renames = Mapping[str, str | None]
"""Old label to new label, or to None to drop it. The key `*` stands for every other label."""


def labels_in(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def is_treebank(documents: Collection[Document]) -> bool:
    """Whether they annotate syntax alone, and so say nothing about mentions."""
    return any(document.trees for document in documents) and not labels_in(documents)


def relabel(document: Document, renames: Renames) -> Document:
    if not renames:
        return document
    entities = [
        replace(entity, label=label)
        for entity in document.entities
        if (label := renames.get(entity.label, renames.get("*", entity.label)))
    ]
    return replace(document, entities=entities)


def keep_labels(document: Document, labels: Collection[str]) -> Document:
    return replace(document, entities=[e for e in document.entities if e.label in labels])


def relabel_all(documents: Iterable[Document], renames: Renames) -> Iterator[Document]:
    """Relabel a stream, which only at its end shows whether every renamed label was in it."""
    present: set[str] = set()
    for document in documents:
        present |= labels_in([document])
        yield relabel(document, renames)
    check_renames(renames, present)


def check_renames(renames: Renames, present: Collection[str]) -> None:
    for label in renames:
        if label != "*" and label not in present:
            raise NerloomError(
                f"cannot rename the label {label!r}: the data has none. {suggest(label, present)}"
            )


def name_untyped(documents: list[Document], labels: Collection[str]) -> list[Document]:
    """Bare B, I and O tags mean the label that they are compared with, if there is just one."""
    if len(labels) == 1 and labels_in(documents) == {UNTYPED}:
        return [relabel(document, {UNTYPED: next(iter(labels))}) for document in documents]
    return documents
