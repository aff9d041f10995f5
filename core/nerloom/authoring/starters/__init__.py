"""The smallest working component of each kind.

`nerloom new-plugin` copies one with its options, and `nerloom.testing` builds the rest of a model
around the component under test from them.
"""

from pydantic import PositiveInt

from nerloom.contracts.component import Component, Options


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


class StarterHeadOptions(Options):
    """Teaches the network which words start a mention, beside the decoder."""

    weight: float = 0.5
    """What its loss is multiplied by."""


class StarterRefinerOptions(Options):
    """Drops very short mentions."""

    min_length: PositiveInt = 2
    """In characters."""


class StarterLinkerOptions(Options):
    """Gives a mention the id that its text had in the training data."""

    ignore_case: bool = True
    """Match the text in any case."""


class StarterQualifierOptions(Options):
    """Marks a mention that follows a cue word as `negated`."""

    cues: tuple[str, ...] = ("no", "without")
    """In lower case."""


class StarterCallbackOptions(Options):
    """Adds the size of the decoder's weights to the loss, and stops at a perfect dev F1."""

    weight: float = 1e-4
    """What the penalty is multiplied by."""


class StarterLoggerOptions(Options):
    """Writes each epoch's dev F1 to a file."""

    file: str = "dev-f1.txt"
    """Its name in the model's folder."""


def starter(kind: str) -> Component:
    """The starter of a kind. An encoder and a decoder have a half without torch."""
    name, module = f"Starter{kind.title()}", f"{__name__}.{kind}"
    portable = f"{module}_portable:Portable{name}" if kind in ("encoder", "decoder") else None
    options = globals()[f"{name}Options"]
    return Component(kind, "(starter)", f"{module}:{name}", options, portable=portable)
