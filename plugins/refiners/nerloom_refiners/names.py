"""A user's own lists of names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerloom.api import Document, Entity, NerloomError, Refiner, Sentence, Setup
from nerloom_refiners import NamesOptions
from nerloom_refiners.matching import Covered, Names, with_added

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_COLUMNS = re.compile(r'^"(?:[^"]|"")*"[,;]|[,;]"[^"]*"$|^"[^"]*$')


class Listed(Refiner):
    @classmethod
    def check(cls, options: NamesOptions) -> None:
        cls.fit(options, ())

    @classmethod
    def fit(cls, options: NamesOptions, sentences: Sequence[Sentence]) -> dict[str, Any]:
        """The lists are saved with the model, which then needs no file."""
        return {"add": _added(options), "veto": _vetoed(options)}

    @classmethod
    def refit(cls, options: NamesOptions, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        return fitted or cls.fit(options, sentences)

    def __init__(self, options: NamesOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        # Models of format 1 saved no lists.
        self.lists = setup.fitted or self.fit(options, ())
        for option, read in (("add", _added), ("veto", _vetoed)):
            if option in setup.overridden:
                self.lists[option] = read(options)
        labels = self.lists["add"]
        self.names = Names(labels, ignore_case=options.ignore_case)
        self.labels = {self.names.key(name): label for name, label in labels.items()}
        self.added_labels = list(options.add)
        self.vetoed = set(map(self.names.key, self.lists["veto"]))

    def refine(self, document: Document) -> Document:
        listed = (
            Entity(*place, self.labels[key], score=1.0)
            for key, place in self.names.find(document.text)
        )
        if self.options.override:
            own = with_added(replace(document, entities=()), listed).entities
            covered = Covered(document.text, own)
            kept = [e for e in document.entities if not covered.touches(e.start, e.end)]
            entities = with_added(replace(document, entities=kept), own).entities
        else:
            entities = with_added(document, listed).entities
        return replace(
            document, entities=[e for e in entities if self.names.key(e.text) not in self.vetoed]
        )


def _added(options: NamesOptions) -> dict[str, str]:
    return {name: label for label, path in options.add.items() for name in _read(path)}


def _vetoed(options: NamesOptions) -> list[str]:
    return _read(options.veto) if options.veto else []


def _read(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise NerloomError(f"{path}: not readable as a list of names in UTF-8: {error}") from None
    names = []
    for number, line in enumerate(lines, 1):
        # A spreadsheet quotes some names, and may add empty columns.
        name = line.strip().rstrip(",;")
        if quoted := _QUOTED.fullmatch(name):
            name = quoted[1].replace('""', '"')
        elif "\t" in name or "\0" in name or _COLUMNS.search(name):
            raise NerloomError(f"{path}:{number}: expected one name to a line; got {line!r:.60}.")
        names.append(name)
    return [name for name in names if name.strip()]
