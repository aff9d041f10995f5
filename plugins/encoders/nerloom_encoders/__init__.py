"""Encoders, from words to states, and the way to and from Hugging Face token classifiers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from nerloom.api import Choice, Component, Converter, NerloomError, Options, hookimpl
from nerloom_encoders.classifiers.converter import TokenClassifiers

NERLOOM_API = 1
BIOMEDICAL = "biomedical"


class TransformerOptions(Options):
    """Any Hugging Face encoder. Long sentences pass in overlapping windows."""

    fixed_by_training: ClassVar[tuple[str, ...]] = (
        "model",
        "revision",
        "lowercase",
        "lora",
        "layers",
    )

    model: str = "dmis-lab/biobert-v1.1"
    """A name on the Hugging Face Hub, or a folder."""
    revision: str | None = None
    """A branch, tag or commit of that name on the Hub."""
    context: NonNegativeInt = 0
    """Pieces of the document's neighbouring sentences to read on each side, as in FLERT. They
    take only the room that a sentence leaves in its window."""
    window: int | None = Field(None, ge=8)
    """Pieces in a window, special tokens included. Unset, it is all that the model takes."""
    overlap: float = Field(0.25, ge=0, le=0.75)
    """The fraction of a window that the next window overlaps."""
    layers: Literal["last", "mix"] = "last"
    """Whose states to give. `mix` is a learned average of the embeddings and every layer, as in
    ELMo. Its weights train at `training.learning_rate`."""
    frozen: bool = False
    """Freeze the pretrained weights."""
    lora: PositiveInt | None = None
    """Train only LoRA adapters of this rank, at `training.learning_rate`. The saved model holds
    only these, and needs `model` to load. An export merges them."""
    gradient_checkpointing: bool = False
    """Compute each layer again in the backward pass, which trades time for memory."""
    spacing: Literal["words", "text", "exact"] = "words"
    """For byte-level and SentencePiece tokenizers: a space before every word, or only where the
    text has one. `text` puts one before a sentence too, and `exact` does not."""
    lowercase: bool | None = None
    """Whether a WordPiece tokenizer lowercases. Unset, it does unless its vocabulary is cased."""

    @model_validator(mode="after")
    def _trains_what_it_asks_to(self) -> Self:
        if self.frozen and (self.lora or self.gradient_checkpointing):
            raise ValueError("`frozen` trains nothing: drop it, or `lora` and the checkpointing.")
        return self

    def fine_tunes(self) -> bool:
        return not (self.frozen or self.lora)

    def check_paths(self) -> None:
        if self.revision and Path(self.model).is_dir():
            raise NerloomError(f"{self.model} is a folder, and only the Hub has a `revision`.")


class BiGRUOptions(Options):
    """Word embeddings plus sinusoidal positions, then a bidirectional GRU."""

    fixed_by_training: ClassVar[tuple[str, ...]] = ("min_count", "lowercase")

    embedding: PositiveInt = 256
    """The width of a word's embedding."""
    hidden: PositiveInt = 256
    """The width of each direction."""
    layers: PositiveInt = 1
    """Stacked GRU layers."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """On the GRU's input and output."""
    min_count: PositiveInt = 2
    """Words seen less often in training get the unknown word's embedding."""
    lowercase: bool = False
    """Look words up in lower case."""


class LexicalOptions(Options):
    """Each word on its own: an embedding, a convolution over its spelling, and static vectors.

    It knows no context, so follow it with a mixer such as `bilstm`.
    """

    fixed_by_training: ClassVar[tuple[str, ...]] = (
        "min_count",
        "vectors",
        "vector_width",
        "vector_words",
    )

    embedding: PositiveInt = 64
    """The width of a word's embedding, which ignores case and treats all digits alike."""
    min_count: PositiveInt = 2
    """Words seen less often in training get the unknown word's embedding."""
    word_dropout: float = Field(0.2, ge=0, lt=1)
    """The probability that training replaces a word by the unknown word."""
    filters: PositiveInt = 128
    """Filters of the character CNN, each over four bytes of the word."""
    vectors: str | list[str] | None = None
    """Static word vectors, or a list of them to concatenate. `biomedical` is the bundled fastText
    vectors. Else a file of GloVe, word2vec (text or binary) or fastText `.vec` vectors, or a
    Hugging Face model, by name or folder, whose wordpiece embeddings give them."""
    vector_width: PositiveInt = 128
    """How many principal components of the vectors to keep. Narrower vectors are kept whole."""
    vector_words: PositiveInt = 500_000
    """How many words to take from the start of a file, where the commonest stand."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """On the concatenated embedding, character features and static vectors."""
    width: PositiveInt | None = None
    """Project the output to this width, which makes the next stage faster."""

    def check_paths(self) -> None:
        for source in self.vector_sources():
            if source != BIOMEDICAL and names_vector_file(source) and not Path(source).is_file():
                raise NerloomError(f"vectors: there is no file {source}.")

    def vector_sources(self) -> list[str]:
        return list(
            filter(None, self.vectors if isinstance(self.vectors, list) else [self.vectors])
        )


def names_vector_file(vectors: str) -> bool:
    """Whether that option means a file, and not a Hugging Face model."""
    path = Path(vectors)
    return path.is_file() or (path.suffix in (".txt", ".vec", ".bin", ".gz") and not path.is_dir())


class StackOptions(Options):
    """Several encoders side by side, with their states concatenated."""

    encoders: Annotated[list[Choice], "encoder"] = Field(min_length=1)
    """Each is written as a spec's `encoder` is."""


class DenseOptions(Options):
    """A linear layer, an activation and a norm on each piece, as in ModernBERT's classifiers."""

    activation: Literal["gelu", "relu", "silu", "linear"] = "gelu"
    """Between the linear layer and the norm."""
    epsilon: PositiveFloat = 1e-5
    """What the norm adds to the variance."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    """Each has a folder: `network` is its half on torch, and `portable` its half without."""

    def encoder(name: str, network: str, portable: str, options: type[Options]) -> Component:
        folder = f"{__name__}.{name}"
        factory, half = f"{folder}.network:{network}", f"{folder}.portable:{portable}"
        return Component("encoder", name, factory, options, portable=half)

    transformer = encoder("transformer", "Transformer", "Windows", TransformerOptions)
    yield replace(transformer, has_pretrained_layers=True)
    yield encoder("bigru", "BiGRU", "Vocabulary", BiGRUOptions)
    yield encoder("lexical", "Lexical", "Spellings", LexicalOptions)
    yield encoder("stack", "Stack", "Members", StackOptions)
    yield Component("mixer", "dense", f"{__name__}.dense:Dense", DenseOptions)


@hookimpl
def nerloom_converters() -> dict[str, Converter]:
    return {"transformers": TokenClassifiers()}
