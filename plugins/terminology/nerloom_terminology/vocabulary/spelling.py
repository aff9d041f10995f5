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
        (r"(s|x|z|ch|sh|o)", r"\1es"), (r"(s|x|z|ch|sh|o)es", r"\1"),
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


class Spelling(NamedTuple):
    """A name's words, and what stands around and between them."""

    key: str
    body: str
    """From its first word to its last."""
    before: str
    after: str
    gaps: dict[int, str]
    """By their places in the key. Letters and digits that touch have an empty gap."""

    @classmethod
    def of(cls, name: str) -> "Spelling":
        parts = WORD.split(name)
        gaps, key = {}, ""
        for gap, word in zip(parts[::2], parts[1::2], strict=False):
            runs = [word_key(run) for run in key_of(word.replace("\xad", "")).split()]
            gaps |= dict.fromkeys(accumulate(map(len, runs[:-1]), initial=len(key)), "")
            gaps[len(key)] = gap
            key += word_key(word)
        gaps.pop(0, None)
        before, after = squeezed(parts[0]), squeezed(parts[-1]).removesuffix(".")
        return cls(key, "".join(parts[1:-1]), before, after, gaps)

    def is_written_as(self, text: "Spelling") -> bool:
        """Given one key, whether the gaps fit. "T-cell" is "T cell"; "a trial" is not "atrial"."""
        for place, gap in text.gaps.items():
            own = self.gaps.get(place)
            allowed = (own or "") + "/" * ("-" in squeezed(own or ""))
            if set(_JOINERS.sub("", gap)).difference(allowed):
                return False
            splits_a_word = own is None and any(map(str.isspace, gap))
            if splits_a_word and squeezed(gap[0]) != "-":  # a hyphen may end a line
                return False
        closed = (gap for place, gap in self.gaps.items() if place not in text.gaps)
        return not (text.body[1:].islower() and any(map(str.isspace, closed)))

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
