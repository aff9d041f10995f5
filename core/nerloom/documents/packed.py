"""The offsets of a sentence's words, in an eighth of the memory that a list of tuples takes."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from nerloom.documents.entity import Offsets


class PackedOffsets(Sequence[Offsets]):
    """Reads, prints and compares as a list of `(start, end)` does."""

    __slots__ = ("_ends", "_starts")

    def __init__(self, starts: "array[int]", ends: "array[int]") -> None:
        self._starts, self._ends = starts, ends

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, place: int | slice) -> Any:
        pair: Any = self._starts[place], self._ends[place]
        return PackedOffsets(*pair) if isinstance(place, slice) else pair

    def __iter__(self) -> Iterator[Offsets]:
        return zip(self._starts, self._ends, strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
