"""A cache of what was worked out for each word. Unlike `lru_cache` on a method, it pickles."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """`memo[word]` is `work(word)`, in a third of the time that a hit of `lru_cache` takes.

    Once it holds `size` words they count as old, and those not used again by the next time go.
    """

    def __init__(self, work: Callable[[Key], Value], size: int = 15_000) -> None:
        self._work, self._size = work, size
        self._old: dict[Key, Value] = {}

    def __missing__(self, word: Key) -> Value:
        old = self._aged() if len(self) >= self._size else self._old
        self[word] = value = old[word] if word in old else self._work(word)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._work, self._size)

    def _aged(self) -> dict[Key, Value]:
        self._old = old = self.copy()
        self.clear()
        return old


class BatchMemo(Memo[Key, Value]):
    """For a `work` that is quicker on a list of words than on each alone, and never gives None."""

    def __init__(self, work: Callable[[list[Key]], Iterable[Value]], size: int) -> None:
        super().__init__(lambda word: next(iter(work([word]))), size)
        self._work_on_all = work

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchMemo, (self._work_on_all, self._size)

    def of(self, words: Sequence[Key]) -> list[Value]:
        """The value of each word."""
        old = self._aged() if len(self) >= self._size else self._old
        found: list[Any] = list(map(self.get, words))
        if places := [place for place, value in enumerate(found) if value is None]:
            absent = dict.fromkeys(map(words.__getitem__, places))
            absent.update(zip(absent, map(old.get, absent), strict=True))
            if new := [word for word, value in absent.items() if value is None]:
                absent.update(zip(new, self._work_on_all(new), strict=True))
            self.update(absent)  # type: ignore[arg-type]
            for place in places:
                found[place] = absent[words[place]]
        return found
