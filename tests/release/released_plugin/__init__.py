"""A component of each kind, as `nerloom new-plugin` wrote them in a35f85e. Never update them."""

from pydantic import PositiveInt

from nerloom.api import Component, Options


class StarterFormatOptions(Options):
    """One document to a line, as a JSON list: id, text, mentions."""

    ascii: bool = False
    """Escape every character outside ASCII."""


class StarterSegmenterOptions(Options):
    """Takes each line for a sentence."""

    word: str = r"\w+|\S"
    """The regular expression of a word."""


class StarterParserOptions(Options):
    """Hangs each word from the one before it."""

    relation: str = "dep"
    """The name of that relation."""


class StarterEncoderOptions(Options):
    """An embedding for each word of the training data."""

    width: PositiveInt = 32
    """The width of an embedding."""


class StarterMixerOptions(Options):
    """Adds a convolution over each piece's neighbours."""

    reach: PositiveInt = 1
    """The neighbours seen on each side."""


class StarterDecoderOptions(Options):
    """Gives each word a BIO tag."""

    bias: bool = True
    """Whether the linear layer has a bias."""


class StarterRefinerOptions(Options):
    """Drops very short mentions."""

    min_length: PositiveInt = 2
    """In characters."""


class StarterLoggerOptions(Options):
    """Writes each epoch's dev F1 to a file."""

    file: str = "dev-f1.txt"
    """Its name in the model's folder."""


def starter(kind: str) -> Component:
    name = f"Starter{kind.title()}"
    return Component(kind, "released", f"{__name__}.{kind}:{name}", globals()[f"{name}Options"])
