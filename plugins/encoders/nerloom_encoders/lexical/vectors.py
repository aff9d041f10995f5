"""Static word vectors, from a file or a transformer's table of wordpieces, at one byte a value."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from nerloom.api import NerloomError
from nerloom_encoders import LexicalOptions, names_vector_file
from nerloom_encoders.lexical.vector_files import read_vectors
from nerloom_encoders.tokenizer import WordSplitter

TABLE, WORDS = "vectors.npy", "words.json"
# Each column has a standard deviation of 1, so a byte reaches four of them either way.
STEPS = 32


class WordList:
    """Stands in for a tokenizer: a listed word is one piece, and any other is none."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.rows: dict[str, int] = {}
        for row, word in enumerate(words):
            self.rows.setdefault(word, row)

    def split_all(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The rows of the listed words, as spelled or else in lower case, and their places."""
        rows = [self.rows.get(word, self.rows.get(word.lower())) for word in words]
        listed = {place: row for place, row in enumerate(rows) if row is not None}
        return list(listed.values()), list(listed)

    def save(self, folder: Path) -> None:
        (folder / WORDS).write_text(json.dumps(self.words), "utf-8")


class StaticVectors:
    """A word's vector is the mean of its pieces', and zero if it has none."""

    def __init__(self, splitter: WordSplitter | WordList, table: NDArray[np.int8]) -> None:
        self.splitter, self.table = splitter, table
        self.width: int = table.shape[1]

    @staticmethod
    def check(source: str) -> None:
        """Refuse a model that cannot be had, without loading it."""
        if not names_vector_file(source):
            from nerloom_encoders import pretrained

            pretrained.load_config(source, option="vectors")

    @classmethod
    def new(cls, source: str, options: LexicalOptions) -> Self:
        """From a file, or from a Hugging Face model, which takes torch and transformers."""
        if names_vector_file(source):
            words, table = read_vectors(Path(source), options.vector_words)
            return cls(WordList(words), _principal_components(table, options.vector_width))
        from nerloom_encoders import pretrained

        splitter = WordSplitter.of(source)
        network = pretrained.load_network(source, pretrained.load_config(source))
        table = network.get_input_embeddings().weight.detach().numpy()[: splitter.size]
        if options.vector_width > min(table.shape):
            raise NerloomError(f"encoder.vector_width: {source} has at most {min(table.shape)}.")
        return cls(splitter, _principal_components(table, options.vector_width))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From what `save` wrote."""
        table = loaded(folder / TABLE, np.load)
        if (folder / WORDS).exists():
            words = loaded(folder / WORDS, lambda path: json.loads(path.read_bytes()))
            return cls(WordList(words), table)
        return cls(WordSplitter.load(folder), table)

    def of(self, words: Sequence[str]) -> NDArray[np.int8]:
        """[words, width]"""
        pieces, owners = self.splitter.split_all(words)
        counts = np.bincount(np.array(owners, int), minlength=len(words))
        totals = np.zeros((len(pieces) + 1, self.table.shape[1]), np.int32)
        np.cumsum(self.table.take(pieces, axis=0), axis=0, dtype=np.int32, out=totals[1:])
        ends = counts.cumsum()
        means = (totals[ends] - totals[ends - counts]) / counts.clip(min=1)[:, None]
        return np.rint(means).astype(np.int8)

    def save(self, folder: Path) -> None:
        self.splitter.save(folder)
        np.save(folder / TABLE, self.table)


def loaded(path: Path, read: Callable[[Path], Any]) -> Any:
    try:
        return read(path)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise NerloomError(f"{path}: damaged or missing ({error}). Copy the model again.") from None


def _principal_components(table: NDArray[np.float32], width: int) -> NDArray[np.int8]:
    components = np.linalg.svd(table - table.mean(0), full_matrices=False)[0][:, :width]
    spread = components.std() or 1
    return as_bytes(STEPS * components / spread)


def as_bytes(values: NDArray[np.floating[Any]]) -> NDArray[np.int8]:
    return np.rint(values).clip(-127, 127).astype(np.int8, order="C")
