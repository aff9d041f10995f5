"""Reads files of word vectors: GloVe, word2vec as text or binary, and fastText's `.vec`."""

import codecs
import gzip
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nerloom.api import NerloomError

log = logging.getLogger("nerloom")

Row = tuple[bytes, NDArray[np.float32]]

# All but GloVe begin with the number of words and their width.
_HEADING = re.compile(rb"(\d+) (\d+)\s*")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_LONGEST_LINE = 2**20


def read_vectors(path: Path, most_words: int) -> tuple[list[str], NDArray[np.float32]]:
    """The first words of a file, which lists the commonest first, and their vectors."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            rows = list(islice(_rows(file), most_words + 1))
        if not rows:
            raise ValueError("it is empty")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise NerloomError(
            f"{path}: not GloVe, word2vec or fastText .vec vectors, plain or in a .gz: {error}."
        ) from None
    if len(rows) > most_words:
        log.info(f"{path}: took its first {most_words:,} words. `vector_words` takes more.")
    words, vectors = zip(*rows[:most_words], strict=True)
    table = np.stack(vectors)
    if not np.isfinite(table).all():
        raise NerloomError(f"{path}: some of its values are not finite numbers.")
    # word2vec's own tool cuts long words short, even within a character.
    return [word.decode(errors="replace") for word in words], table


def _rows(file: BufferedIOBase) -> Iterator[Row]:
    first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    if first.startswith(_FASTTEXT_MODEL):
        raise ValueError("it is a whole fastText model, so give the .vec file that goes with it")
    if not (heading := _HEADING.fullmatch(first)):
        if first:
            width = len(first.split()) - 1
            yield _text_row(first, width, 1)
            yield from _text_rows(file, width)
        return
    n_words, width = map(int, heading.groups())
    rows = _text_rows(file, width) if _is_text(file) else _binary_rows(file, width)
    n_read = 0
    for row in rows:
        n_read += 1
        yield row
    if n_read != n_words:
        raise ValueError(f"its first line promises {n_words:,} words, and it has {n_read:,}")


def _is_text(file: BufferedIOBase) -> bool:
    start = file.tell()
    line = file.readline(_LONGEST_LINE)
    file.seek(start)
    return bool(re.fullmatch(rb"[^ ]+( [-+.\deE]+){2,}\s*", line))


def _text_rows(file: BufferedIOBase, width: int) -> Iterator[Row]:
    for number, line in enumerate(file, 2):
        if line.strip():
            yield _text_row(line, width, number)


def _text_row(line: bytes, width: int, number: int) -> Row:
    word, *values = line.rsplit(None, width)
    # Some of GloVe's words have spaces, but one that ends in a number means a longer row.
    if values and len(values) == width and not re.search(rb"\s-?\d*\.?\d+$", word):
        with suppress(ValueError):
            return word, np.array(values, np.float32)
    raise ValueError(f"line {number} is not a word and {width or 'its'} numbers")


def _binary_rows(file: BufferedIOBase, width: int) -> Iterator[Row]:
    while True:
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        if not byte and not word.strip():
            return
        if len(values := file.read(4 * width)) < 4 * width:
            raise ValueError("it is cut short")
        yield bytes(word.lstrip(b"\n")), np.frombuffer(values, "<f4")
