"""The ways in which a document lets one name stand for another."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from nerloom.api import Document, Entity, abbreviations_in

LONGEST_SHORT_FORM = 8
_WORD = re.compile(r"\w+")
_BINOMIAL = re.compile(r"([A-Z])([a-z])[a-z]+ ([a-z]{3,})")
_OPENING = re.compile(r"\s*[(\[]\s*")


def long_forms(document: Document) -> dict[str, str]:
    """For each abbreviation that it defines, the mention that ends the long form, or all of it."""
    ending_at = {e.end: e for e in sorted(document.entities, key=lambda e: -e.start)}
    meanings: dict[str, str] = {}
    for short, (start, end) in abbreviations_in(document.text):
        meaning = ending_at[end].text if end in ending_at else document.text[start:end]
        meanings.setdefault(short, meaning)
    for short, meaning in list(meanings.items()):
        meanings.setdefault(short[:-1] if short.endswith("s") else short + "s", meaning)
    # An organism's whole name defines its short one: Aedes aegypti, then "A." or "Ae. aegypti".
    for entity in document.entities:
        if whole := _BINOMIAL.fullmatch(entity.text):
            first, second, species = whole.groups()
            meanings.setdefault(f"{first}. {species}", entity.text)
            meanings.setdefault(f"{first}{second}. {species}", entity.text)
    return meanings


def spelt_out(name: str, meanings: dict[str, str]) -> str:
    """A name with its long form for each abbreviation in it."""
    if not meanings or name in meanings or meanings.keys().isdisjoint(_WORD.findall(name)):
        return meanings.get(name, name)
    return _WORD.sub(lambda word: meanings.get(word[0], word[0]), name)


def glosses(text: str, mentions: Sequence[Entity]) -> Iterator[tuple[str, str]]:
    """The pairs of names that stand as "neostigmine (Prostigmin)" does."""
    for first, second in pairwise(sorted(mentions, key=lambda mention: mention.start)):
        if _OPENING.fullmatch(text, first.end, second.start) and text.startswith(
            (")", "]", ",", ";"), second.end
        ):
            yield first.text, second.text


def may_abbreviate(short: str, name: str) -> bool:
    """Whether a short form's letters stand in a name, in order and from its first."""
    if len(short) > LONGEST_SHORT_FORM or len(short) >= len(name):
        return False
    wanted, letters = filter(str.isalnum, short.removesuffix("s").lower()), iter(name.lower())
    return short[:1].lower() == name[0].lower() and all(letter in letters for letter in wanted)
