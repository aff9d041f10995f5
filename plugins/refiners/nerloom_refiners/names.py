"""A user's own lists of names."""

from dataclasses import replace
from pathlib import Path

from nerloom.api import Document, Entity, NerloomError, Refiner, Setup
from nerloom_refiners import NamesOptions
from nerloom_refiners.matching import Names, with_added


class Listed(Refiner):
    @classmethod
    def check(cls, options: NamesOptions) -> None:
        cls(options, Setup())

    def __init__(self, options: NamesOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        labels = {name: label for label, path in options.add.items() for name in _read(path)}
        self.names = Names(labels, ignore_case=options.ignore_case)
        self.labels = {self.names.key(name): label for name, label in labels.items()}
        self.vetoed = set(map(self.names.key, _read(options.veto) if options.veto else ()))

    def refine(self, document: Document) -> Document:
        listed = (
            Entity(*place, self.labels[key], score=1.0)
            for key, place in self.names.find(document.text)
        )
        entities = with_added(document, listed).entities
        return replace(
            document, entities=[e for e in entities if self.names.key(e.text) not in self.vetoed]
        )


def _read(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise NerloomError(f"{path}: not readable as a list of names in UTF-8: {error}") from None
    for number, line in enumerate(lines, 1):
        if "\t" in line.strip() or "\0" in line:
            raise NerloomError(f"{path}:{number}: expected one name to a line; got {line!r:.60}.")
    return [line for line in lines if line.strip()]
