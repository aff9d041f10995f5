"""Mixers: states to states, with or without a parse."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from nerloom.api import Choice, Component, Options, hookimpl

NERLOOM_API = 1


class SyntaxOptions(Options):
    """Appends each piece's part of speech and dependency relations as values of 0 or 1."""

    fixed_by_training = ("pos", "relations", "min_share")

    pos: bool | list[str] = True
    """The parts of speech that get a value each. True fits them on the data; false omits all."""
    relations: bool | list[str] = True
    """Likewise the relations, which get a value for each direction."""
    min_share: float = Field(0.01, ge=0, lt=1)
    """Fitting keeps the labels of more than this share of the words in mentions."""


class GATOptions(Options):
    """Graph attention over the dependency tree."""

    layers: PositiveInt = 2
    """Graph layers. Each reaches one edge further."""
    heads: PositiveInt = 4
    """Attention heads, whose outputs are concatenated."""
    units: PositiveInt = 64
    """The width of each head."""
    residual: bool = False
    """Add each layer's input to its output, projected if the widths differ."""
    v2: bool = False
    """Use GATv2's attention (Brody et al. 2022)."""
    relations: bool = False
    """Let attention see each edge's dependency relation and direction."""
    layer_norm: bool = True
    """Normalise after each layer."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """On the attention coefficients."""
    graph: Literal["parse", "chain", "random", "self"] = "parse"
    """The others are controls with the same weights and no syntax: each word joined to the next,
    a random tree, and self loops alone."""


class AttentionOptions(Options):
    """Multi-head self-attention and a feed-forward layer, each with residual and LayerNorm."""

    fixed_by_training = ("heads",)

    heads: PositiveInt = 4
    """Attention heads."""
    width: PositiveInt | None = None
    """Unset, it is the input's width, rounded up to a multiple of `heads`."""
    feed_forward: PositiveInt = 512
    """The width inside the feed-forward layer."""
    layers: PositiveInt = 1
    """Stacked blocks."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Inside each block."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width and self.width % self.heads:
            raise ValueError(f"width {self.width} must be a multiple of heads ({self.heads}).")
        return self


class BiLSTMOptions(Options):
    """One bidirectional LSTM layer. List it again for another."""

    hidden: PositiveInt = 128
    """The width of each direction."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """On its input."""


class BiGRUOptions(Options):
    """One bidirectional GRU layer, as in GRU-SCANET, on any encoder."""

    hidden: PositiveInt = 256
    """The width of each direction."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """On its input."""


class ParallelOptions(Options):
    """Branches of mixers that read the same states, with their outputs joined."""

    branches: Annotated[list[list[Choice]], "mixer"] = Field(min_length=1)
    """Each is written as a spec's `mixers` is. An empty one passes the states on unchanged."""

    @field_validator("branches", mode="before")
    @classmethod
    def _one_mixer_is_a_branch(cls, branches: object) -> object:
        if not isinstance(branches, list):
            raise ValueError("must be a list of branches, as in [[attention], [bilstm, gat]]")
        return [branch if isinstance(branch, list) else [branch] for branch in branches]


class CorpusOptions(Options):
    """Tells the network which corpus a sentence is from, for corpora whose conventions differ.

    Put it before a mixer such as `bilstm`.
    """

    fixed_by_training = ("answer_as",)

    answer_as: str | None = None
    """When tagging, the model follows this corpus's conventions. Unset, it is the first corpus."""
    width: PositiveInt = 8
    """The values that it appends."""
    dropout: float = Field(0.3, ge=0, lt=1)
    """The probability that training hides a sentence's corpus."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    """In a mixer's folder, `network` is its half on torch, and `portable` its half without."""
    yield Component(
        "mixer",
        "syntax-features",
        "nerloom_graph.syntax_features.network:SyntaxFeatures",
        SyntaxOptions,
        needs_parse=True,
        portable="nerloom_graph.syntax_features.portable:SyntaxValues",
    )
    yield Component(
        "mixer",
        "gat",
        "nerloom_graph.gat.network:GAT",
        GATOptions,
        needs_parse=True,
        portable="nerloom_graph.gat.portable:Edges",
    )
    yield Component("mixer", "attention", "nerloom_graph.attention:Attention", AttentionOptions)
    yield Component("mixer", "bilstm", "nerloom_graph.recurrent:BiLSTM", BiLSTMOptions)
    yield Component("mixer", "bigru", "nerloom_graph.recurrent:BiGRU", BiGRUOptions)
    yield Component(
        "mixer",
        "parallel",
        "nerloom_graph.parallel.network:Parallel",
        ParallelOptions,
        portable="nerloom_graph.parallel.portable:Branches",
    )
    yield Component(
        "mixer",
        "corpus",
        "nerloom_graph.corpus.network:Corpus",
        CorpusOptions,
        portable="nerloom_graph.corpus.portable:CorpusNumbers",
    )
