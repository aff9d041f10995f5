"""The abbreviations that a text defines, by the rule of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

from nerloom.documents.entity import Offsets

_BRACKETED = re.compile(r"\(\s*([^\W_][^(),;\n]{1,13}?)\s*[),;]")
LONGEST_FORM = 200


def abbreviations_in(text: str) -> Iterator[tuple[str, Offsets]]:
    """Each short form, with the place of its long form."""
    for bracket in _BRACKETED.finditer(text):
        short, low = bracket[1], max(bracket.start() - LONGEST_FORM, 0)
        letters = [letter for letter in short if letter.isalnum()]
        if short == short.lower() or len(letters) < 2 or len(re.findall(r"[^\W_]+", short)) > 3:
            continue
        reach = min(len(letters) + 5, 2 * len(letters))
        words = list(re.finditer(r"[^\W_]+", text[low : bracket.start()]))[-reach:]
        if words:
            end = low + len(text[low : bracket.start()].rstrip())
            start = _match_backwards(letters, text, low + words[0].start(), end)
            if start is not None and short not in text[start:end]:
                yield short, (start, end)


def _match_backwards(letters: list[str], text: str, low: int, end: int) -> int | None:
    """The letters must stand in order in the long form, and the first must start a word."""
    wanted = list(letters)
    for place in reversed(range(low, end)):
        starts_word = place == 0 or not text[place - 1].isalnum()
        if text[place].lower() == wanted[-1].lower() and (len(wanted) > 1 or starts_word):
            wanted.pop()
            if not wanted:
                return place
    return None
