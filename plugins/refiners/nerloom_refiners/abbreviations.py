"""Abbreviations that a document defines, as in "Wilson disease (WD)", take after their long form.

The long form is found by the rule of Schwartz and Hearst (2003).
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from nerloom.api import Document, Entity, Offsets, Refiner
from nerloom_refiners.matching import Names, covered_by, with_added

_BRACKETED = re.compile(r"\(\s*([^\W_][^(),;\n]{1,13}?)\s*[),;]")
LONGEST_FORM = 200


class Abbreviations(Refiner):
    def refine(self, document: Document) -> Document:
        ending_at = {e.end: e for e in sorted(document.entities, key=lambda e: -e.start)}
        covered = covered_by(document.entities)
        meanings: dict[str, Entity | None] = {}
        for short, (start, end) in definitions(document.text):
            if end in ending_at or (self.options.veto and covered.isdisjoint(range(start, end))):
                meanings.setdefault(short, ending_at.get(end))
        names = Names(meanings)
        by_key = {names.key(short): meaning for short, meaning in meanings.items()}
        others = [e for e in document.entities if names.key(e.text) not in by_key]
        inherited = (
            Entity(*place, meaning.label, score=meaning.score)
            for key, place in names.find(document.text)
            if (meaning := by_key[key])
        )
        return with_added(replace(document, entities=others), inherited)


def definitions(text: str) -> Iterator[tuple[str, Offsets]]:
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
