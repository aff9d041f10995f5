"""The file of an index: a checksum, a JSON header, and named runs of bytes."""

import hashlib
import json
import mmap
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import NerloomError, atomic

SIGNATURE = b"nerloom terminology 1\n"
BODY = len(SIGNATURE) + hashlib.sha256().digest_size
ALIGNMENT = 8
ROWS_IN_BLOCK = 256
BLOCKS_KEPT = 256


def write(path: Path, header: Mapping[str, Any], sections: Mapping[str, bytes]) -> None:
    """Write the file whole, or not at all."""
    sizes = {name: len(section) for name, section in sections.items()}
    body = bytearray(json.dumps({**header, "sections": sizes}).encode() + b"\n")
    for section in sections.values():
        body += bytes(-(BODY + len(body)) % ALIGNMENT) + section
    with atomic(path) as draft:
        draft.write_bytes(SIGNATURE + hashlib.sha256(body).digest() + body)


class Container:
    """A file that `write` wrote. All of it is verified first, since a trie trusts its bytes."""

    def __init__(self, path: Path, cure: str, content: bytes | None = None) -> None:
        mapped = _mapped(path, cure) if content is None else content
        self.path = path
        self.bytes = memoryview(mapped)
        digest = hashlib.sha256(self.bytes[BODY:]).digest()
        if self.bytes[:BODY] != SIGNATURE + digest:
            raise NerloomError(f"{path}: the index is damaged, or from a later nerloom. {cure}")
        self.checksum = digest.hex()
        position = mapped.find(b"\n", BODY) + 1
        self.header: dict[str, Any] = json.loads(mapped[BODY:position])
        self.sections: dict[str, memoryview] = {}
        for name, size in self.header["sections"].items():
            position += -position % ALIGNMENT
            self.sections[name] = self.bytes[position : position + size]
            position += size


def _mapped(path: Path, cure: str) -> mmap.mmap:
    try:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise NerloomError(f"{path}: not readable as an index ({error}). {cure}") from None


def pack_rows(rows: Sequence[str]) -> bytes:
    """Lines of text, compressed in blocks so that `Rows` can read one without the rest."""
    blocks = [
        zlib.compress("\n".join(rows[start : start + ROWS_IN_BLOCK]).encode(), 9)
        for start in range(0, len(rows), ROWS_IN_BLOCK)
    ]
    table_size = 4 * (len(blocks) + 2)
    starts = np.cumsum([table_size, *map(len, blocks)])
    return np.array([len(rows), *starts], "<u4").tobytes() + b"".join(blocks)


class Rows:
    """The lines that `pack_rows` packed."""

    def __init__(self, packed: memoryview) -> None:
        self._packed = packed
        self._table = np.frombuffer(packed, "<u4", len(packed) // 4)
        self._blocks = range(ceil(len(self) / ROWS_IN_BLOCK))
        self._lines = lru_cache(BLOCKS_KEPT)(self._unpacked)

    def __len__(self) -> int:
        return int(self._table[0])

    def __getitem__(self, number: int) -> str:
        block, row = divmod(number, ROWS_IN_BLOCK)
        return self._lines(block)[row].decode()

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from zlib.decompress(self._block(block)).decode().split("\n")

    def starting_with(self, start: str) -> str | None:
        """A line that starts so, if the lines are sorted."""
        wanted = start.encode()
        blocks_before = bisect_right(
            self._blocks, wanted, key=lambda n: self._lines(n)[0][: len(wanted)]
        )
        lines = self._lines(blocks_before - 1) if blocks_before else []
        place = bisect_left(lines, wanted)
        if place < len(lines) and lines[place].startswith(wanted):
            return lines[place].decode()
        return None

    def _unpacked(self, block: int) -> list[bytes]:
        return zlib.decompress(self._block(block)).split(b"\n")

    def _block(self, block: int) -> memoryview:
        start, end = self._table[block + 1 : block + 3].tolist()
        return self._packed[start:end]
