"""The key under which a name is found, whatever its case, punctuation, accents and number.

Saved indexes and trained models depend on every rule here: a change needs a new index format.
"""

import re
import unicodedata
from enum import IntEnum

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta",  # noqa: RUF001
    "η": "eta", "θ": "theta", "κ": "kappa", "λ": "lambda", "μ": "mu", "σ": "sigma",  # noqa: RUF001
    "τ": "tau", "ω": "omega",
}  # fmt: skip
_SPELT_OUT = {ord(letter): f" {name} " for letter, name in _GREEK.items()}
# Shorter tokens are often symbols, such as KRAS, in which every letter counts.
SHORTEST_FOLDED = 5
_FOLDABLE = re.compile("s |sulph|[ao]e|our ")
LONGEST_CASED = 8
LONGEST_SYMBOL_KEY = 18
_GREEK_NAME = re.compile("alpha|beta|gamma|delta|epsilon|kappa")
_LAST_NUMERAL = re.compile(r" (i{1,3}) $")
_BETWEEN_LETTERS = re.compile(r"(?<=\D) (?=\D)")
_SIGN = re.compile(r"(?<=[A-Z\d])[+-](?=[\s/]|$)(?! (?:and|or|to) )|\([+-]\)")
_SHARP_S = re.compile(r"(?<![aeiouäöü])ß")  # After a vowel it is German, as in Sträußler.
_LOOK_ALIKES = str.maketrans({
    "\u0251": "\u03b1", "\u221d": "\u03b1", "\u237a": "\u03b1", "\ua7b5": "β", "\u1e9e": "β",
    "\u0263": "\u03b3", "\u0194": "\u03b3", "\u2206": "δ", "\u025b": "ε", "\u0190": "ε",
    "\u0138": "κ", "\u043a": "κ", "\u049b": "κ", "\u0199": "κ",
    "\u02b9": "'", "\u02ba": "'", "\u02bc": "'", "\u02c8": "'", "\u2212": "-", "\u2013": "-",
    "\u207b": "-", "\u207a": "+",
})  # fmt: skip
_NOT_LATIN = re.compile("[^A-Za-z]+")


def key_of(name: str) -> str:
    """Runs of letters or of digits, each followed by a space: `IL-1β` gives `il 1 beta `.

    So the key of a text is the keys of its words, joined; and punctuation has the empty key.
    """
    if not name.isascii():
        decomposed = unicodedata.normalize("NFKD", name.replace("™", "")).casefold()
        name = "".join(c for c in decomposed if not unicodedata.combining(c))
        name = name.translate(_SPELT_OUT)
    tokens = _TOKEN.findall(name.lower())
    key = " ".join([*tokens, ""])
    return "".join(map(_folded, tokens)) if _FOLDABLE.search(key) else key


def stem_of(key: str) -> str:
    """The token that says most of a word: its longest run of letters."""
    return max(filter(str.isalpha, key.split()), key=len, default="")


def _folded(token: str) -> str:
    """Singular, and in American spelling."""
    if len(token) >= SHORTEST_FOLDED:
        if token.endswith("ies"):
            token = token[:-3] + "y"
        elif token.endswith("s") and not token.endswith("ss"):
            token = token[:-1]
    if len(token) > SHORTEST_FOLDED:
        token = token.replace("sulph", "sulf").replace("ae", "e").replace("oe", "e")
        if token.endswith("our"):
            token = token[:-3] + "or"
    return token + " "


def linking_key(name: str) -> str:
    """Unlike the mixer's key, it reads look-alikes of Greek letters, and tells HER2+ from HER2-."""
    if not name.isascii():
        name = _SHARP_S.sub("β", name).translate(_LOOK_ALIKES)
    if "+" in name or "-" in name:
        name = _SIGN.sub(lambda sign: " positive " if "+" in sign[0] else " negative ", name)
    return key_of(name)


def symbol_key(key: str) -> str:
    """One key for all spellings of a symbol: `IL-1β` and `IL1B`, or `Hep G2` and `HepG2`."""
    if len(key) > LONGEST_SYMBOL_KEY:
        return key
    key = _GREEK_NAME.sub(lambda name: name[0][0], key)
    key = _LAST_NUMERAL.sub(lambda numeral: f" {len(numeral[1])} ", key)
    return _BETWEEN_LETTERS.sub("", key)


class Case(IntEnum):
    """The letter case of a short name, which tells MET from "met". Indexes store these numbers."""

    ANY = 0
    """The name is too long for its case to matter."""
    CAPITALS = 1
    TITLE = 2
    LOWER = 3
    MIXED = 4


def case_of(name: str) -> Case:
    """By its Latin letters alone, since Greek ones are small even in symbols."""
    if len(name) > LONGEST_CASED or not (letters := _NOT_LATIN.sub("", name)):
        return Case.ANY
    if letters.isupper():
        return Case.CAPITALS
    if letters.islower():
        return Case.LOWER
    return Case.TITLE if letters.istitle() else Case.MIXED


def length_of(key: str) -> int:
    """Its letters and digits."""
    return len(key) - key.count(" ")
