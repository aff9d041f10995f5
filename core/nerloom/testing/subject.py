"""The component under test, inside the smallest model that can run it."""

import copy
import math
import shutil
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
from nerloom.testing.host import SPLITTING
from nerloom.training.train import train

_HOSTS = ("segmenter", "parser", "encoder", "decoder")
_TRAINING = {"epochs": 2, "batch_size": 8, "learning_rate": 1e-2, "decay": "none"}
REPEATS = 15


class Subject:
    """What every check is given. The model is trained once, when a check first asks for it."""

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
        training = _TRAINING | dict(training)
        # A check is so short that pretrained weights learn at the same rate.
        training.setdefault("pretrained_learning_rate", training["learning_rate"])
        self.spec: dict[str, Any] = {"loggers": [], "training": training}
        for host in _HOSTS:
            if host != kind:
                component = SPLITTING if (kind, host) == ("mixer", "encoder") else starter(host)
                self.registry.add(component)
                self.spec[host] = component.name
        chosen = {"name": name, **options}
        if path := KINDS[kind].key:
            section, _, key = path.rpartition(".")
            holder = self.spec[section] if section else self.spec
            holder[key] = [chosen] if KINDS[kind].number == "list" else chosen

    @cached_property
    def model(self) -> Model:
        return self.train("model")

    def train(self, folder: str, **settings: Any) -> Model:
        corpus = tiny_corpus()
        return train(
            self.spec,
            out=self.folder / folder,
            train=corpus * REPEATS,
            dev=corpus,
            overwrite=not settings.get("resume"),
            device="cpu",
            registry=self.registry,
            **settings,
        )

    @cached_property
    def saved(self) -> Path:
        """The trained model's folder, moved from where it was written."""
        require(self.model.training["finished"], "the run did not finish")
        return Path(shutil.move(self.folder / "model", self.folder / "moved"))


def same_tags(first: Sequence[Document], second: Sequence[Document]) -> bool:
    """Whether two lists have the same mentions, with the same scores."""
    scores = ([e.score or 0 for d in side for e in d.entities] for side in (first, second))
    return mentions(first) == mentions(second) and all(
        math.isclose(*pair, rel_tol=1e-6) for pair in zip(*scores, strict=True)
    )


def require(condition: object, message: str) -> None:
    """Unlike `assert`, this holds under `python -O`."""
    if not condition:
        raise AssertionError(message)


def mentions(documents: Sequence[Document]) -> list[list[tuple[Any, ...]]]:
    return [
        sorted(
            (e.ranges, e.label, [c.id for c in e.concepts], str(e.attributes)) for e in d.entities
        )
        for d in documents
    ]


def require_sound(document: Document) -> None:
    for entity in document.entities:
        inside = 0 <= entity.start < entity.end <= len(document.text)
        require(
            inside and entity.text == entity.covered(document.text),
            f"{entity} is not what its offsets select in {document.text!r:.80}",
        )
