"""Segmenters, which split raw text, parsers, and the head that learns to parse."""

from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from nerloom.api import Component, NerloomError, Options, hookimpl

NERLOOM_API = 1

BUNDLED = Path(__file__).with_name("bundled")


class RulesOptions(Options):
    """Splits sentences with sentencex, and words by rule."""

    words: Literal["auto", "symbols", "compounds", "spaces"] = "auto"
    """`symbols` splits `IL-2` in three, `compounds` keeps it whole, and `spaces` splits only
    there. `auto` follows the training data's own words, or else is `symbols`."""
    language: str = "en"
    """The language code, which decides the abbreviations that end no sentence."""
    line_breaks: bool = False
    """Whether every line break ends a sentence. Otherwise only those do that wrapping cannot
    explain: at a blank line, before a bullet, after a short line, or beside a very long one."""


class SpacySegmenterOptions(Options):
    """Splits sentences and words as spaCy does, in any of its languages."""

    model: str = "blank:en"
    """A pipeline's name or folder, or `blank:` and a language's code for its rules alone."""

    def check_paths(self) -> None:
        check_spacy_pipeline(self.model)


class BiomedicalOptions(Options):
    """The bundled parser, trained on CRAFT's biomedical articles. It needs no torch or spaCy."""

    model: Path | None = None
    """In its place, the folder of a model or export of your own with the head `dependencies`."""

    def check_paths(self) -> None:
        _check_exist(self.model)


class SpacyOptions(Options):
    """Parses with a spaCy pipeline."""

    model: str = "en_core_web_sm"
    """An installed pipeline's name, or a folder."""

    def check_paths(self) -> None:
        check_spacy_pipeline(self.model)


def check_spacy_pipeline(model: str) -> None:
    """Looks where `spacy.load` does, without importing spaCy."""
    is_installed = bool(model) and any(distributions(name=model))
    if not (model.startswith("blank:") or is_installed or Path(model, "config.cfg").is_file()):
        raise NerloomError(
            f"the spaCy pipeline {model!r} is neither installed nor a pipeline's folder. "
            f"Get it with: python -m spacy download {model}"
        )


class StanzaOptions(Options):
    """Parses with Stanza, in Universal Dependencies."""

    language: str = "en"
    """Stanza's language code."""
    package: str = "default"
    """Which models. For English, `craft` and `genia` are biomedical, and `mimic` is clinical."""
    folder: Path | None = None
    """Where the models and `resources.json` are. Unset, it is Stanza's default folder."""
    download: bool = True
    """Fetch the models that the folder lacks."""
    pos_model: Path | None = None
    """A tagger that you trained, in place of the package's."""
    depparse_model: Path | None = None
    """A parser that you trained with it. Each word then stands for its own lemma."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.pos_model is None) != (self.depparse_model is None):
            raise ValueError("give both pos_model and depparse_model, or neither.")
        return self

    def check_paths(self) -> None:
        _check_exist(self.pos_model, self.depparse_model, None if self.download else self.folder)


class ConlluOptions(Options):
    """Looks each sentence up, by its words, among ready-made parses."""

    files: list[Path] = [Path()]  # noqa: RUF012 (pydantic copies defaults)
    """CoNLL-U files, or folders of them. The default is the working folder."""

    @field_validator("files", mode="before")
    @classmethod
    def _one_or_several(cls, files: object) -> object:
        return [files] if isinstance(files, str | Path) else files

    def check_paths(self) -> None:
        _check_exist(*self.files)

    def named_files(self) -> list[Path]:
        inside = (sorted(path.glob("*.conllu")) if path.is_dir() else [path] for path in self.files)
        return [file for files in inside for file in files]


class DependenciesOptions(Options):
    """Learns dependency trees and parts of speech, from a treebank or else from the spec's parser.

    It does not run when tagging. Trained on treebanks alone, the model is a parser.
    """

    weight: PositiveFloat = 1.0
    """What its loss is multiplied by, beside the decoder's."""
    arc_width: PositiveInt = 128
    """The width of the vectors that score each pair of words."""
    relation_width: PositiveInt = 32
    """That of a head's vector, which scores the relations. A dependent's has twice this."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """On its input."""


def _check_exist(*paths: Path | None) -> None:
    for path in paths:
        if path and not path.exists():
            raise NerloomError(f"there is no file or folder {path}.")


@hookimpl
def nerloom_components() -> Iterator[Component]:
    yield Component("segmenter", "rules", "nerloom_parsers.rules:Rules", RulesOptions)
    yield Component(
        "segmenter",
        "spacy",
        "nerloom_parsers.spacy:SpacySegmenter",
        SpacySegmenterOptions,
        extra="spacy",
    )
    yield Component(
        "parser", "spacy", "nerloom_parsers.spacy:SpacyParser", SpacyOptions, extra="spacy"
    )
    yield Component(
        "parser", "biomedical", "nerloom_parsers.trained:TrainedParser", BiomedicalOptions
    )
    yield Component("parser", "conllu", "nerloom_parsers.conllu:ReadyParses", ConlluOptions)
    yield Component(
        "parser", "stanza", "nerloom_parsers.stanza:StanzaParser", StanzaOptions, extra="stanza"
    )
    yield Component(
        "head",
        "dependencies",
        "nerloom_parsers.dependencies.network:Dependencies",
        DependenciesOptions,
        portable="nerloom_parsers.dependencies.portable:Trees",
    )
