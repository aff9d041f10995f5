"""When some words of a text spell a name: whatever the plural, the hyphens and, mostly, the case.

Saved vocabularies depend on `key` and `forms`: a change there needs a new `index.VERSION`.
"""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from nerloom.api import Offsets
from nerloom_terminology.index.keys import key_of

_APOSTROPHES, _HYPHENS = "'\u2019\u02bc", "\u2010\u2011\u2012\u2013\u2212-"
# A word may hold soft hyphens and accents. The s of a possessive is no word, and a plus is one.
WORD = re.compile(rf"((?!(?<=\w[{_APOSTROPHES}])[sS]\b)[^\W_]+(?:[\xad\u0300-\u036f]+[^\W_]*)*|\+)")
_JOINERS = re.compile(rf"[{_APOSTROPHES}][sS]?|[\s®™\u200b{_HYPHENS}]")
_PLAIN = str.maketrans(
    dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_HYPHENS, "-") | dict.fromkeys("®™\xad")
)
_AFTER_LETTERS = re.compile(r"(?<=\D) ")

_LATIN = "(bacteri|atri|sept|ov|diverticul|theli|ser|cili|flagell|medi)"
# The endings that `key_of` does not fold. A form that is no word does no harm.
_ENDINGS = [
    (re.compile(f"{old}$", re.IGNORECASE), new)
    for old, new in [
        (r"(s|x|z|ch|sh|o)", r"\1es"), (r"(.[sxz]|.[cs]h|...o)es", r"\1"),
        (r"([^aeiou])y", r"\1ies"), (r"(..)ie", r"\1y"), (r"(..)ies", r"\1ie"),
        (r"sis", "ses"), (r"(..)ses", r"\1sis"), (r"(...)us", r"\1i"), (r"(..[bclv])i", r"\1us"),
        (r"(...)a", r"\1ae"), (r"(...)ae", r"\1a"), (r"(..)[ei]x", r"\1ices"), (r"ices", "ix"),
        (f"{_LATIN}um", r"\1a"), (f"{_LATIN}a", r"\1um"), (r"(ndri|ngli)on", r"\1a"),
        (r"(ndri|ngli)a", r"\1on"), (r"^([ml])ouse", r"\1ice"), (r"^([ml])ice", r"\1ouse"),
        (r"^(wo)?man", r"\1men"), (r"^(wo)?men", r"\1man"), (r"^(t|f)oo(th|t)", r"\1ee\2"),
        (r"^(t|f)ee(th|t)", r"\1oo\2"), (r"^(child)", r"\1ren"), (r"^(child)ren", r"\1"),
    ]
]  # fmt: skip

# Up to so many letters, case tells a symbol from a word: MET from "met", AIDS from "aids".
LONGEST_SHORT_WORD, LONGEST_SYMBOL, LONGEST_GENE_SYMBOL = 3, 4, 6
# Longer ones would take room by the square of a name's length.
LONGEST_BEGINNING = 30


class Spelling(NamedTuple):
    """A name's words, and what stands around and between them."""

    body: str
    """From its first word to its last."""
    before: str
    after: str

    @classmethod
    def of(cls, name: str) -> "Spelling":
        if name.isalpha():
            return cls(name, "", "")
        before, *body, after = WORD.split(name)
        return cls("".join(body), squeezed(before), squeezed(after).removesuffix("."))

    def is_written_as(self, words: str) -> bool:
        """Given one key, whether the gaps fit. "T-cell" is "T cell"; "a trial" is not "atrial"."""
        if words.lower() == self.body.lower():
            return True
        if self.body.endswith("ae") and not words.lower().endswith("ae"):  # "spinae" and "spine"
            return False
        own_gaps, gaps = _gaps(self.body), _gaps(words)
        for place, gap in gaps.items():
            if (own := own_gaps.get(place)) is None:
                if not may_join(gap):
                    return False
            elif set(_JOINERS.sub("", gap)).difference(own, "/" if "-" in squeezed(own) else ""):
                return False
        closed = (gap for place, gap in own_gaps.items() if place not in gaps)
        return not (words[1:].islower() and any(map(str.isspace, closed)))

    def around(self, text: str, start: int, end: int) -> Offsets | None:
        """With the name's outer punctuation, as in "(S)-ketamine", if the text has it there."""
        if self.before:
            low = max(start - 2 * len(self.before), 0)
            starts = (
                n for n in range(start, low - 1, -1) if squeezed(text[n:start]) == self.before
            )
            start = next(starts, -1)
        if self.after and start >= 0:
            ends = range(end, end + 2 * len(self.after) + 1)
            end = next((n for n in ends if squeezed(text[end:n]) == self.after), -1)
            if self.after.endswith("-") and text[end : end + 1].isalnum():  # a hyphen, not a sign
                return None
        return (start, end) if min(start, end) >= 0 else None


@lru_cache(1 << 17)
def word_key(word: str) -> str:
    """A name's key is its words' keys, joined, so that a hyphen makes no difference."""
    return word if word == "+" else _AFTER_LETTERS.sub("", key_of(word.replace("\xad", "")))


def key(name: str) -> str:
    return "".join(map(word_key, WORD.findall(name)))


@lru_cache(1 << 10)
def may_join(gap: str) -> bool:
    """Whether a text may have this gap where a name has none. A hyphen may end a line."""
    has_space = any(map(str.isspace, gap))
    return not _JOINERS.sub("", gap) and (not has_space or gap[0] in _HYPHENS)


def beginnings(name: str) -> list[str]:
    """The keys of the name's first word, of its first two, and so on."""
    whole = key(name)
    return [whole[:place] for place in _gaps(name) if place <= LONGEST_BEGINNING]


def _gaps(name: str) -> dict[int, str]:
    """What stands between words, by its place in the key. "IL6" has an empty gap."""
    parts = WORD.split(name)
    gaps, place = {}, 0
    for gap, word in zip(parts[::2], parts[1::2], strict=False):
        gaps[place] = gap
        if not (word.isascii() and word.isalpha()):
            runs = key_of(word.replace("\xad", "")).split()
            gaps |= {place + end: "" for end in accumulate(len(word_key(r)) for r in runs[:-1])}
        place += len(word_key(word))
    gaps.pop(0, None)
    return gaps


def forms(name: str) -> list[str]:
    """The name, and then the name with its last word in the singular or plural."""
    *_, last, after = ["", *WORD.split(name)]
    if after or not last:
        return [name]
    return [name, *(name.removesuffix(last) + word for word in _inflected(last))]


@lru_cache(1 << 16)
def _inflected(word: str) -> list[str]:
    if word.isupper() and len(word) > LONGEST_SYMBOL:  # perhaps a word in capitals
        return [f"{word}s", *_inflected(word.lower())]
    if not word[1:].islower():  # a symbol, or a number
        singular = word.removesuffix("s")
        return [] if len(singular) < 2 else [f"{word}s" if word == singular else singular]
    if len(word) < 3:
        return []
    irregular = [ending.sub(new, word) for ending, new in _ENDINGS if ending.search(word)]
    if not word.endswith("s"):
        return [f"{word}s", *irregular]
    is_plural = len(word) > 3 and word[-2] not in "ius"
    return [word[:-1], *irregular] if is_plural else irregular


def cases_agree(text: str, form: str, name: str, label: str, *, drops: bool) -> bool:
    """Whether a text's letter case allows a form of a name. A name that drops is held closer."""
    letters = squeezed(name).replace("-", "")
    if not letters.isalpha() or " " in name:
        return True
    cases = _case(form), _case(text)
    if len(letters) <= 2:
        return cases[0] == cases[1]
    longest = LONGEST_SYMBOL if drops or cases[0] in ("capitals", "mixed") else LONGEST_SHORT_WORD
    if set(cases) == {"capitals", "lower"} and label.lower() in ("", "gene", "protein"):
        longest = LONGEST_GENE_SYMBOL
    return len(letters) > longest or cases[0] == cases[1] or set(cases) == {"lower", "title"}


def _case(word: str) -> str:
    if word.islower() or word.isupper():
        return "lower" if word.islower() else "capitals"
    return "title" if word[1:].islower() else "mixed"


def squeezed(text: str) -> str:
    """Without spaces and trademark signs, and with one kind of hyphen and of apostrophe."""
    return "".join(text.split()).translate(_PLAIN)
