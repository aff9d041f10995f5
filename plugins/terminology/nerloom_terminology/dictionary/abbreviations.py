"""The ways in which a document lets one name stand for another."""

import re
from itertools import pairwise

from nerloom.api import Document, Entity, abbreviations_in

_WORD = re.compile(r"\w+")
_SHORT_FORM = re.compile(r"[^\W\d_]{1,2}|(?=.*[A-Z].*[A-Z])\S{2,6}|[A-Z][a-z][a-z]")
# After "ginsenoside Rg1", Rg1 is that chemical.
_MEMBER = re.compile(r"[A-Za-z][a-z]{5,} ([A-Z][a-z]?\d{1,2})")
_MINOR_WORDS = frozenset(["and", "in", "of", "the", "to", "with", "s"])

LongForms = dict[str, list[str]]
"""For each short form, the ways to read its long form, the longest first."""


def long_forms(document: Document) -> LongForms:
    """A long form is the text that the letters fit, or a mention that ends where that text does."""
    found: LongForms = {}
    ending_at: dict[int, Entity] = {}
    for short, (start, end) in abbreviations_in(document.text):
        ending_at = ending_at or {e.end: e for e in reversed(document.entities)}
        forms = {document.text[start:end], ending_at[end].text if end in ending_at else ""}
        found.setdefault(short, sorted(forms - {"", short}, key=lambda form: (-len(form), form)))
    for short, forms_of_short in list(found.items()):
        found.setdefault(short[:-1] if short.endswith("s") else short + "s", forms_of_short)
    chemicals = [entity for entity in document.entities if entity.label == "Chemical"]
    for entity in chemicals:
        if member := _MEMBER.fullmatch(entity.text):
            found.setdefault(member[1], [entity.text])
    # Between two mentions, one letter is proof enough: "phlorizin (P)", "estradiol (E2)".
    for name, symbol in pairwise(chemicals):
        is_bracketed = (
            document.text[name.end : name.end + 2] == " (" and symbol.start == name.end + 2
        )
        is_symbol = len(symbol.text) <= 2 < len(name.text)
        if is_bracketed and is_symbol and name.text[0].upper() == symbol.text[0]:
            found.setdefault(symbol.text, [name.text])
    return found


def spelt_out(name: str, defined: LongForms) -> str:
    """A name with the long form of each abbreviation in it, as for "acute CHF"."""
    if not defined or defined.keys().isdisjoint(_WORD.findall(name)):
        return name
    shorts = defined.keys() & _WORD.findall(name)
    forms = {short: defined[short][0] for short in shorts if defined[short][0] not in name}
    return _WORD.sub(lambda word: forms.get(word[0], word[0]), name)


def is_short_form(name: str) -> bool:
    """As `MS`, `mTOR` and `Ca` are: too short to be told from other things by spelling."""
    return len(name) <= 6 and bool(_SHORT_FORM.fullmatch(name))


def is_contraction(short: str, name: str) -> bool:
    """Whether one word starts as a short form does and has its letters in order, as for PTZ."""
    letters = iter(name.upper())
    return (
        name.isalpha()
        and name[0].upper() == short[0]
        and all(letter in letters for letter in short)
    )


def initials(name: str) -> str:
    """In capitals, and without those of words such as "of". Empty for a single word."""
    words = [word for word in _WORD.findall(name) if word not in _MINOR_WORDS]
    return "".join(word[0] for word in words).upper() if len(words) > 1 else ""
