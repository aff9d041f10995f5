"""Qualifiers: what a text says about its mentions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1

Phrases = list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]]


class Sides(Options):
    """The cues of one attribute. A cue may be in both lists."""

    before: Phrases = Field(default=[])
    """Cues that stand before their mentions, as `denies` does."""
    after: Phrases = Field(default=[])
    """Cues that stand after their mentions, as `is absent` does."""


class Cues(Options):
    """What a spec or a file of cues can add."""

    negated: Sides = Sides()
    """More cues that deny a mention, as `{before: [...], after: [...]}`."""
    uncertain: Sides = Sides()
    """More cues that doubt a mention."""
    family: Sides = Sides()
    """More cues that give a mention to a relative."""
    stops: Phrases = Field(default=[])
    """More phrases that end a scope, as `but` does."""
    ignore: Phrases = Field(default=[])
    """Phrases that are no cue. List a built-in cue here to switch it off."""


class ContextOptions(Cues):
    """Marks mentions as `negated`, `uncertain` or `family`, by English cues and their scopes."""

    file: Path | None = None
    """A YAML file with any of the keys above. Its cues are saved with the model."""

    def check_paths(self) -> None:
        from nerloom_qualifiers.lexicon import read_cues

        read_cues(self.file)


@hookimpl
def nerloom_components() -> Iterator[Component]:
    yield Component("qualifier", "context", f"{__name__}.context:Context", ContextOptions)
