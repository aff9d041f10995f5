"""Decoders: word states to spans."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1

# What one piece stands for in `batch_cost`.
VALUES_PER_PIECE = 4096


class TaggerOptions(Options):
    """What every decoder that gives each word one tag takes."""

    fixed_by_training = ("scheme",)

    scheme: Literal["bio", "bioes"] = "bio"
    """The tags that spans are learned as."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Before the linear layer."""


class SoftmaxOptions(TaggerOptions):
    """Tags each word on its own. A span's score is the product of its tags' probabilities."""


class CRFOptions(TaggerOptions):
    """A linear-chain CRF. A span's score is the marginal probability of exactly that span."""

    constrained: bool = True
    """Forbid the tag sequences that the scheme does not allow, in training and decoding."""


class PyTorchCRFOptions(TaggerOptions):
    """The CRF of the pytorch-crf library, which `crf` is tested against. It cannot be exported.

    A span's score is the product of its tags' probabilities, leaving out the transitions.
    """


class SpanOptions(Options):
    """Classifies every span up to a width, so it finds nested mentions too."""

    max_width: PositiveInt = 16
    """In words. Time and memory grow with it, and linearly with a sentence's length."""
    hidden: PositiveInt = 128
    """The width in which a span's first and last word meet."""
    nested: bool = True
    """Whether a mention may lie inside another. Two never cross."""
    threshold: float = Field(0.5, gt=0, lt=1)
    """The probability that a span's label must exceed."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """On the words' states."""


class DiscontinuousOptions(SpanOptions):
    """Finds what `span` does, and mentions with gaps, as `renal failure` in `renal or hepatic
    failure`."""

    max_width: int = Field(16, ge=3)
    """In words, gaps included. Time and memory grow with it."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    """Each has a folder: `network` is its half on torch, and `portable` its half without."""

    def decoder(name: str, network: str, portable: str, options: type[Options]) -> Component:
        folder = f"{__name__}.{name}"
        factory, half = f"{folder}.network:{network}", f"{folder}.portable:{portable}"
        return Component("decoder", name, factory, options, portable=half)

    yield decoder("softmax", "Softmax", "LikeliestTags", SoftmaxOptions)
    yield decoder("crf", "CRF", "LikeliestPath", CRFOptions)
    yield decoder("span", "Biaffine", "Spans", SpanOptions)
    yield decoder("discontinuous", "Discontinuous", "Chains", DiscontinuousOptions)
    yield Component(
        "decoder", "pytorch-crf", f"{__name__}.pytorch_crf:PyTorchCRF", PyTorchCRFOptions
    )
