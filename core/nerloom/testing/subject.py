"""The component under test, inside the smallest model that can run it."""

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from nerloom.authoring.starters import starter
from nerloom.contracts.kinds import KINDS
from nerloom.documents.document import Document
from nerloom.model.model import Model
from nerloom.registry import Registry
from nerloom.testing.corpus import tiny_corpus
from nerloom.training.train import train

_HOSTS = ("segmenter", "parser", "encoder", "decoder")
_TRAINING = {"epochs": 2, "batch_size": 8, "learning_rate": 1e-2, "decay": "none"}
REPEATS = 15


class Subject:
    def __init__(
        self,
        kind: str,
        name: str,
        options: Mapping[str, Any],
        training: Mapping[str, Any],
        sample: str | PathLike[str] | None,
        registry: Registry,
        folder: Path,
    ) -> None:
        self.kind, self.name, self.options = kind, name, options
        self.sample, self.folder = sample, folder
        self.entry = registry.find(kind, name)
        self.registry = copy.copy(registry)  # adding to it leaves the caller's as it was
        self.spec: dict[str, Any] = {"loggers": [], "training": _TRAINING | dict(training)}
        for host in _HOSTS:
            if host != kind:
                self.registry.add(starter(host))
                self.spec[host] = starter(host).name
        chosen = {"name": name, **options}
        if key := KINDS[kind].key:
            self.spec[key] = [chosen] if KINDS[kind].number == "list" else chosen

    @cached_property
    def model(self) -> Model:
        corpus = tiny_corpus()
        return train(
            self.spec,
            out=self.folder / "model",
            train=corpus * REPEATS,
            dev=corpus,
            overwrite=True,
            device="cpu",
            registry=self.registry,
        )


def require(condition: object, message: str) -> None:
    """Unlike `assert`, this holds under `python -O`."""
    if not condition:
        raise AssertionError(message)


def mentions(documents: Sequence[Document]) -> list[list[tuple[Any, ...]]]:
    return [
        sorted((e.ranges, e.label, [c.id for c in e.concepts]) for e in d.entities)
        for d in documents
    ]


def require_sound(document: Document) -> None:
    for entity in document.entities:
        inside = 0 <= entity.start < entity.end <= len(document.text)
        require(
            inside and entity.text == entity.covered(document.text),
            f"{entity} is not what its offsets select in {document.text!r:.80}",
        )
