"""The bundled fastText vectors: common words, and character n-grams for any other word."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, chain, count
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nerloom_encoders.lexical.vectors import STEPS, as_bytes, loaded

FILE = "subwords.npz"
BUNDLED = Path(__file__).parent.parent / "bundled" / FILE
# A model that ships with nerloom has this empty file in place of its own copy.
USES_BUNDLED = "subwords.bundled"
NGRAM_SIZES = (3, 4, 5)
# Of a longer word, such as a gene sequence, only so many characters count.
LONGEST_WORD = 60
# A value takes four bits, which stand for -7.5 to 7.5 times its row's scale.
HALF_RANGE = 7.5
MOST_SEARCHES = 100


def ngrams(word: str) -> list[str]:
    marked = f"<{word[:LONGEST_WORD]}>"
    return [marked[at : at + n] for n in NGRAM_SIZES for at in range(len(marked) - n + 1)]


def write(
    path: Path, words: Sequence[str], known_ngrams: Sequence[str], table: NDArray[np.float32]
) -> None:
    """`table` has a row for each word, then one for each n-gram."""
    scales = np.abs(table).max(1, keepdims=True) / HALF_RANGE
    codes = np.rint(table / scales + HALF_RANGE).astype(np.uint8)
    np.savez(
        path,
        words=np.frombuffer(" ".join(words).encode(), np.uint8),
        ngrams=np.frombuffer(" ".join(known_ngrams).encode(), np.uint8),
        codes=codes[:, ::2] << 4 | codes[:, 1::2],
        scales=scales.astype(np.float16),
    )


class Listed:
    """The row of each of some strings. A short text is done before a dict of them would be."""

    def __init__(self, joined: bytes, first_row: int = 0) -> None:
        self._joined, self._first_row, self._n_searches = b" %b " % joined, first_row, 0
        self.size = joined.count(b" ") + 1
        self.row_of: Callable[[str], int | None] = self._search

    def _search(self, string: str) -> int | None:
        self._n_searches += 1
        if self._n_searches == MOST_SEARCHES:
            strings = self._joined[1:-1].decode().split(" ")
            self.row_of = dict(zip(strings, count(self._first_row))).get
        place = -1 if " " in string else self._joined.find(b" %b " % string.encode())
        return None if place < 0 else self._first_row + self._joined.count(b" ", 0, place)


class SubwordVectors:
    """A listed word has its own vector, and any other the sum of its n-grams'. All are as long."""

    def __init__(self, path: Path, width: int) -> None:
        self.path = path
        stored: Mapping[str, NDArray[np.uint8]] = loaded(path, lambda file: dict(np.load(file)))
        self.codes, self.scales = stored["codes"], stored["scales"]
        self.words = Listed(stored["words"].tobytes())
        self.ngrams = Listed(stored["ngrams"].tobytes(), first_row=self.words.size)
        self.width = min(width, 2 * self.codes.shape[1])

    @classmethod
    def load(cls, folder: Path | None, width: int) -> Self:
        """From what `save` wrote, or else the bundled ones."""
        is_own = folder and not (folder / USES_BUNDLED).exists()
        return cls(folder / FILE if folder and is_own else BUNDLED, width)

    def of(self, words: Sequence[str]) -> NDArray[np.int8]:
        """[words, width]"""
        rows = list(map(self._rows, words))
        sizes = np.array(list(map(len, rows)))
        sums = np.zeros((len(words), self.width), np.float32)
        if sizes.any():
            starts = np.array([0, *accumulate(sizes[:-1])])[sizes > 0]
            sums[sizes > 0] = np.add.reduceat(self._vectors(list(chain(*rows))), starts)
        spreads = np.sqrt(np.square(sums).mean(1, keepdims=True))
        return as_bytes(STEPS * sums / spreads.clip(min=1e-6))

    def save(self, folder: Path) -> None:
        shutil.copyfile(self.path, folder / FILE)

    def _rows(self, word: str) -> list[int]:
        for spelling in (word, word.lower(), word.capitalize()):
            if (row := self.words.row_of(spelling)) is not None:
                return [row]
        return [row for row in map(self.ngrams.row_of, ngrams(word)) if row is not None]

    def _vectors(self, rows: Sequence[int]) -> NDArray[np.float32]:
        codes = self.codes[rows]
        values = np.stack([codes >> 4, codes & 15], axis=-1).reshape(len(rows), -1)
        return (values[:, : self.width] - np.float32(HALF_RANGE)) * self.scales[rows]
