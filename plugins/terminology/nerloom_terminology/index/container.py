"""The file of an index: a checksum, a JSON header, and named runs of bytes."""

import hashlib
import json
import mmap
import sys
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from nerloom.api import NerloomError, atomic

VERSION = 2
SIGNATURE = b"nerloom terminology %d\n"
BODY = len(SIGNATURE % VERSION) + hashlib.sha256().digest_size
ALIGNMENT = 8
ROWS_IN_BLOCK = {1: 256, 2: 128}
"""By the file's version. A smaller block is quicker to read a row from, and compresses worse."""
BLOCKS_KEPT = 1024


def write(path: Path, header: Mapping[str, Any], sections: Mapping[str, bytes]) -> None:
    """Write the file whole, or not at all."""
    sizes = {name: len(section) for name, section in sections.items()}
    body = bytearray(json.dumps({**header, "sections": sizes}).encode() + b"\n")
    for section in sections.values():
        body += bytes(-(BODY + len(body)) % ALIGNMENT) + section
    with atomic(path) as draft:
        draft.write_bytes(SIGNATURE % VERSION + hashlib.sha256(body).digest() + body)


class Container:
    """A file that `write` wrote. All of it is verified first, since a trie trusts its bytes."""

    def __init__(self, path: Path, fix: str = "", content: bytes | None = None) -> None:
        try:
            with path.open("rb") if content is None else BytesIO(content) as file:
                signature, checksum = file.readline(BODY), file.read(hashlib.sha256().digest_size)
                # Read rather than mapped, so that the pages that no lookup needs stay on disk.
                digest = hashlib.sha256()
                while chunk := file.read(1 << 18):
                    digest.update(chunk)
                mapped = _mapped(file) if content is None else content
        except (OSError, ValueError) as error:
            raise NerloomError(f"{path}: not readable as an index ({error}). {fix}") from None
        self.version = next((v for v in ROWS_IN_BLOCK if signature == SIGNATURE % v), 0)
        if not self.version or checksum != digest.digest():
            raise NerloomError(f"{path}: the index is damaged, or from a later nerloom. {fix}")
        self.path = path
        self.bytes = memoryview(mapped)
        self.checksum = checksum.hex()
        self._rows: dict[str, Rows] = {}
        position = mapped.find(b"\n", BODY) + 1
        self.header: dict[str, Any] = json.loads(mapped[BODY:position])
        self.sections: dict[str, memoryview] = {}
        for name, size in self.header["sections"].items():
            position += -position % ALIGNMENT
            self.sections[name] = self.bytes[position : position + size]
            position += size

    def __reduce__(self) -> tuple[Any, ...]:
        # With its content, since the process that gets it may be on another machine.
        return Container, (self.path, "", bytes(self.bytes))

    def rows(self, section: str) -> "Rows":
        """A section that `pack_rows` made."""
        if section not in self._rows:
            self._rows[section] = Rows(self.sections[section], ROWS_IN_BLOCK[self.version])
        return self._rows[section]


def _mapped(file: BinaryIO) -> mmap.mmap | bytes:
    if sys.platform == "win32":  # where a mapped file's folder cannot be renamed or removed
        file.seek(0)
        return file.read()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def pack_rows(rows: Sequence[str]) -> bytes:
    """Lines of text, compressed in blocks so that `Rows` can read one without the rest."""
    size = ROWS_IN_BLOCK[VERSION]
    blocks = [
        zlib.compress("\n".join(rows[start : start + size]).encode(), 9)
        for start in range(0, len(rows), size)
    ]
    table_size = 4 * (len(blocks) + 2)
    starts = np.cumsum([table_size, *map(len, blocks)])
    return np.array([len(rows), *starts], "<u4").tobytes() + b"".join(blocks)


class Rows:
    """The lines that `pack_rows` packed."""

    def __init__(self, packed: memoryview, block_size: int) -> None:
        self._block_size = block_size
        self._packed = packed
        self._table = np.frombuffer(packed, "<u4", len(packed) // 4)
        self._blocks = range(ceil(len(self) / block_size))
        self._text = lru_cache(BLOCKS_KEPT)(self._unpacked)
        self._first_line = cache(lambda block: self._unpacked(block).partition(b"\n")[0])

    def __len__(self) -> int:
        return int(self._table[0])

    def __getitem__(self, number: int) -> str:
        block, row = divmod(number, self._block_size)
        return self._text(block).split(b"\n", row + 1)[row].decode()

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from self._unpacked(block).decode().split("\n")

    def starting_with(self, start: str) -> str | None:
        """A line that starts so, if the lines are sorted."""
        wanted = start.encode()
        blocks_before = bisect_right(
            self._blocks, wanted, key=lambda n: self._first_line(n)[: len(wanted)]
        )
        lines = self._text(blocks_before - 1).split(b"\n") if blocks_before else []
        place = bisect_left(lines, wanted)
        if place < len(lines) and lines[place].startswith(wanted):
            return lines[place].decode()
        return None

    def _unpacked(self, block: int) -> bytes:
        start, end = self._table[block + 1 : block + 3].tolist()
        return zlib.decompress(self._packed[start:end])
