"""Terminologies: dictionary features for the network, and ids for its mentions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt

from nerloom.api import Component, NerloomError, Options, hookimpl
from nerloom_terminology import vocabulary

NERLOOM_API = 1

BUNDLED = Path("bundled")
"""Stands for the bundled terminology among a label's files."""


def _listed(files: Any) -> Any:
    return [files] if isinstance(files, str | Path) else files


Files = Annotated[list[Path], BeforeValidator(_listed), Field(min_length=1)]


class TerminologyOptions(Options):
    """The option that the mixer and the linker share."""

    sources: dict[str, Files] = Field(default={})
    """Files for each label: OBO, MeSH's XML, HGNC's table, or a CSV or TSV of ids and names.
    `bundled` names the bundled terminology, which is also the default."""

    def check_paths(self) -> None:
        for label, paths in self.sources.items():
            for path in paths:
                if path != BUNDLED and not path.exists():
                    raise NerloomError(f"{path}: the terminology for {label} cannot be found.")

    def named_files(self) -> list[Path]:
        return [p for paths in self.sources.values() for p in paths if p != BUNDLED and p.exists()]


class TermsOptions(TerminologyOptions):
    """Appends what a terminology knows of each word: the names that it is, or is part of."""

    fixed_by_training = ("sources", "kinds")

    kinds: bool = False
    """Also say whether a word is in a bundled brand, cell line, taxon or gene of any organism, and
    whether in that name's letter case."""
    width: PositiveInt = 32
    """The values that it appends."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """The share of the pieces that lose their values in training."""


class DictionaryOptions(TerminologyOptions):
    """Gives a mention the id of the name that it is or abbreviates, and never a guess."""

    sources: dict[str, Annotated[list[Path], BeforeValidator(_listed)]] = Field(default={})
    """Files for each label: OBO, MeSH's XML, HGNC's table, NCBI's gene_info, Cellosaurus's file,
    or a CSV or TSV of ids and names. `bundled` names the bundled terminology, which labels that
    are left out keep. `[]` gives a label no ids."""
    min_score: float | None = Field(default=None, ge=0, le=1)
    """Drops the ids with a lower score. Guesses are dropped in any case."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    yield from vocabulary.components()
    yield Component(
        "mixer",
        "terms",
        "nerloom_terminology.terms.mixer:Terms",
        TermsOptions,
        portable="nerloom_terminology.terms.values:TermValues",
    )
    linker = "nerloom_terminology.dictionary.linker:Dictionary"
    yield Component("linker", "dictionary", linker, DictionaryOptions)
