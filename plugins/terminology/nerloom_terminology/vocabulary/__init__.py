"""The user's own names: the refiners `names` and `vocabulary`."""

from collections.abc import Iterator
from os.path import exists
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from nerloom.api import Component, NerloomError, Options


class ListOptions(Options):
    """Options that name files, which a saved model no longer needs."""

    def files(self) -> list[Path]:
        raise NotImplementedError

    def check_paths(self) -> None:
        for path in self.files():
            if not path.is_file():
                raise NerloomError(f"{path}: no such file.")


class NamesOptions(ListOptions):
    """Your own lists add or veto mentions. A list has one name to a line, or is a vocabulary."""

    add: dict[str, Path] = Field(default={})
    """A file for each label. Its names are added with score 1."""
    veto: Path | None = None
    """A file of names that are never mentions."""
    ignore_case: bool | None = None
    """True finds names in any case, and false only as they are spelled. Unless given, case
    counts only where it tells a symbol from a word."""
    override: bool | None = None
    """Whether a listed name replaces the mentions that it touches. Unless given, it replaces all
    but those that it lies inside."""

    def files(self) -> list[Path]:
        return [*self.add.values(), *filter(None, [self.veto])]


class VocabularyOptions(ListOptions):
    """Finds, links, corrects and drops the names in one file, and changes nothing else."""

    file: Path
    """A table of `name` and `label`, and perhaps `id`, `synonyms` and `action`; or an OBO file."""
    label: str | None = None
    """For names that have none. `LABEL=FILE` sets it too. Unless given, it is the file's name."""

    @model_validator(mode="before")
    @classmethod
    def _split_label(cls, values: Any) -> Any:
        if isinstance(values, dict) and "label" not in values:
            label, _, file = (given := str(values.get("file"))).partition("=")
            if label and file and not exists(given):  # noqa: PTH110 (it never raises)
                return values | {"label": label, "file": file}
        return values

    def files(self) -> list[Path]:
        return [self.file]


def components() -> Iterator[Component]:
    yield Component("refiner", "names", f"{__name__}.refiners:Listed", NamesOptions)
    yield Component("refiner", "vocabulary", f"{__name__}.refiners:OwnNames", VocabularyOptions)
