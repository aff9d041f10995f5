"""The abbreviations that a text defines, by the rule of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from nerloom.documents.entity import Offsets

_BRACKETED = re.compile(r"\(\s*([^\W_][^(),;\n]{1,13}?)\s*[),;]")
_SQUARE = re.compile(r"\[\s*([^\W_][^][(),;\n]{1,13}?)\s*[],;]")
_SPELT_OUT = re.compile(r"[(\[]\s*([^\W_][^][(),;]{3,200}?)\s*[]),;]")
_LAST_WORD = re.compile(r"(?<![\w-])([^\W_][\w-]{1,13})\s*$")
_WORD = re.compile(r"[^\W_]+")
LONGEST_FORM = 200
# A refiner and then a linker ask for the same texts, a chunk of abstracts at a time.
TEXTS_KEPT, LONGEST_KEPT = 500, 5000


def abbreviations_in(text: str) -> Iterator[tuple[str, Offsets]]:
    """Each short form, with the place of its long form. Either may be the one in brackets."""
    return iter(_remembered(text)) if len(text) <= LONGEST_KEPT else _abbreviations(text)


@lru_cache(TEXTS_KEPT)
def _remembered(text: str) -> list[tuple[str, Offsets]]:
    return list(_abbreviations(text))


def _abbreviations(text: str) -> Iterator[tuple[str, Offsets]]:
    for bracket in chain(_BRACKETED.finditer(text), _SQUARE.finditer(text)):
        low = max(bracket.start() - LONGEST_FORM, 0)
        end = low + len(text[low : bracket.start()].rstrip())
        if (start := _long_form_start(bracket[1], text, low, end)) is not None:
            yield bracket[1], (start, end)
    for bracket in _SPELT_OUT.finditer(text):
        if text[(low := max(bracket.start() - 20, 0)) : bracket.start()].islower():
            continue  # as most are, and no word there can be a short form
        word = _LAST_WORD.search(text, low, bracket.start())
        # Any word may stand before a bracket, so this order needs more proof.
        if word and sum(map(str.isupper, word[1])) > 1 and len(bracket[1]) > 2 * len(word[1]):
            start = _long_form_start(word[1], text, *bracket.span(1))
            if start is not None and text[bracket.start(1)].lower() == word[1][0].lower():
                yield word[1], bracket.span(1)


def _long_form_start(short: str, text: str, low: int, end: int) -> int | None:
    """Where the long form starts, if there is one from `low` on that runs to `end`."""
    letters = [letter for letter in short if letter.isalnum()]
    if short == short.lower() or len(letters) < 2 or len(_WORD.findall(short)) > 3:
        return None
    reach = min(len(letters) + 5, 2 * len(letters))
    start = _match_backwards(letters, text, low, end)
    if start is None or len(_WORD.findall(text, start, end)) > reach:
        return None
    return None if short in text[start:end] else start


def _match_backwards(letters: list[str], text: str, low: int, end: int) -> int | None:
    """The letters must stand in order in the long form, and the first must start a word."""
    window, place = _lower(text[low:end]), end - low
    first, *others = map(_lower, letters)
    for letter in reversed(others):
        place = max(window.rfind(letter, 0, place), 0)
    while (place := window.rfind(first, 0, place)) >= 0:
        if low + place == 0 or not text[low + place - 1].isalnum():
            return low + place
    return None


def _lower(text: str) -> str:
    """One character for one, wherever it stands."""
    return text.replace("\u0130", "I").replace("\u03a3", "\u03c3").lower()
