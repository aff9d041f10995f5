"""A cache of what was worked out for each word. Unlike `lru_cache` on a method, it pickles."""

from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")

MOST_WORDS = 100_000


class Memo(dict[str, Value]):
    """`memo[word]` is `work(word)`. When it is full, or pickled, it starts afresh."""

    def __init__(self, work: Callable[[str], Value]) -> None:
        self.work = work

    def __missing__(self, word: str) -> Value:
        if len(self) >= MOST_WORDS:
            self.clear()
        self[word] = value = self.work(word)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self.work,)
