"""Where a text's words start and end, in each style of the segmenter `rules`."""

import re
from array import array

import numpy as np
import regex

# Chinese and Japanese have no spaces, so each of their characters is a word.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_RUN = rf"(?:{_LETTER}+\p{{M}}*)+"
_OTHER = r"[^\s\x1c-\x1f]\p{M}*"
_JOINT = r"(?:[-/_.&+]|(?<=\d)[,:](?=\d))"

WORDS = {
    "symbols": regex.compile(rf"{_RUN}|{_OTHER}", regex.V1),
    "compounds": regex.compile(rf"{_RUN}(?:{_JOINT}{_RUN})*|['\u2019]s\b|{_OTHER}", regex.V1),
    "spaces": regex.compile(r"[^\s\x1c-\x1f]+"),
}

# In text of only Latin, Greek, Cyrillic and signs, `symbols` needs only each character's class.
_BEYOND_PLAIN = re.compile(r"[^\0-\u02ff\u0384-\u0482\u1e00-\u1eff\u2000-\u208e\u2100-\u23ff]")
_SPACE, _ALPHANUMERIC, _SIGN = range(3)
_PLAIN = map(chr, range(0x2400))
_CLASSES = np.array(
    [_ALPHANUMERIC if c.isalnum() else _SPACE if c.isspace() else _SIGN for c in _PLAIN],
    np.uint8,
)


def word_edges(text: str, style: str) -> tuple["array[int]", "array[int]"]:
    """The starts of the words, and their ends."""
    if style != "symbols" or (not text.isascii() and _BEYOND_PLAIN.search(text)):
        words = list(WORDS[style].finditer(text))
        return array("q", map(regex.Match.start, words)), array("q", map(regex.Match.end, words))
    classes = _CLASSES.take(np.frombuffer(f" {text} ".encode("utf-32-le"), "<u4"))
    before, after = classes[:-1], classes[1:]
    is_edge = (before != _ALPHANUMERIC) | (after != _ALPHANUMERIC)
    starts, ends = (np.logical_and(is_edge, side).nonzero()[0] for side in (after, before))
    return array("q", starts.astype("q").tobytes()), array("q", ends.astype("q").tobytes())
