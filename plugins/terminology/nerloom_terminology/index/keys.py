"""The key under which a name is found, whatever its case, punctuation, accents and number.

Saved indexes and trained models depend on every rule here: a change needs a new index format.
"""

import re
import unicodedata
from functools import lru_cache

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta",  # noqa: RUF001
    "η": "eta", "θ": "theta", "κ": "kappa", "λ": "lambda", "μ": "mu", "σ": "sigma",  # noqa: RUF001
    "τ": "tau", "ω": "omega",
}  # fmt: skip
_SPELT_OUT = {ord(letter): f" {name} " for letter, name in _GREEK.items()}
# Shorter tokens are often symbols, such as KRAS, in which every letter counts.
SHORTEST_FOLDED = 5


def key_of(name: str) -> str:
    """Runs of letters or of digits, each followed by a space: `IL-1β` gives `il 1 beta `.

    So the key of a text is the keys of its words, joined; and punctuation has the empty key.
    """
    if not name.isascii():
        decomposed = unicodedata.normalize("NFKD", name.replace("™", "")).casefold()
        name = "".join(c for c in decomposed if not unicodedata.combining(c))
        name = name.translate(_SPELT_OUT)
    return "".join(map(_folded, _TOKEN.findall(name.lower())))


def stem_of(key: str) -> str:
    """The token that says most of a word: its longest run of letters."""
    return max(filter(str.isalpha, key.split()), key=len, default="")


@lru_cache(maxsize=1 << 16)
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
