"""The default segmenter."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from nerloom.api import Offsets, Segmenter, Sentence, Setup
from nerloom_parsers import RulesOptions, stops
from nerloom_parsers.breaks import unbroken
from nerloom_parsers.lines import meant_breaks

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

# In text of only Latin, Greek, Cyrillic and signs, this does as `symbols` does, in half the time.
_PLAIN_SYMBOLS = re.compile(r"[^\W_]+|\S")
_BEYOND_PLAIN = re.compile(r"[^\0-\u02ff\u0384-\u0482\u1e00-\u1eff\u2000-\u208e\u2100-\u23ff]")

_UNFLAT = re.compile(r"[\r\n\ud800-\udfff]")

# sentencex's time grows with the square of a paragraph's length, so it gets this much at a time.
BLOCK = 10_000
# A style fits if it splits no more than this share of the training words.
TOLERANCE = 0.002


class Rules(Segmenter):
    @classmethod
    def fit(cls, options: RulesOptions, sentences: Sequence[Sentence]) -> str:
        """The finest style that leaves the training words whole."""
        counts = Counter(word for sentence in sentences for word in sentence.words)

        def share_split(style: str) -> float:
            split = sum(n for word, n in counts.items() if not WORDS[style].fullmatch(word))
            return split / max(counts.total(), 1)

        if share_split("symbols") <= TOLERANCE:
            return "symbols"
        # Words that keep their closing punctuation were split at spaces.
        ends = sum(n for word, n in counts.items() if len(word) > 1 and word[-1] in ",;:")
        return "spaces" if ends > TOLERANCE * counts.total() else "compounds"

    def __init__(self, options: RulesOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.style = setup.fitted or "symbols" if options.words == "auto" else options.words

    def segment(self, text: str) -> list[list[Offsets]]:
        words = self._words(unbroken(text))
        cuts = [0, *(bisect_left(words, (end,)) for end in self._sentence_ends(text))]
        return [words[first:stop] for first, stop in pairwise(cuts) if first < stop]

    def _words(self, text: str) -> list[Offsets]:
        if self.style == "symbols" and (text.isascii() or not _BEYOND_PLAIN.search(text)):
            return list(map(re.Match.span, _PLAIN_SYMBOLS.finditer(text)))
        return list(map(regex.Match.span, WORDS[self.style].finditer(text)))

    def _sentence_ends(self, text: str) -> Iterator[int]:
        start = 0
        for end in meant_breaks(text, every=self.options.line_breaks):
            while end - start > BLOCK:
                # The block's last sentence is cut short, so the next block starts with it.
                found = [start + n for n in self._inner_ends(text[start : start + BLOCK])]
                yield from found
                start = found[-1] if found and found[-1] > start + BLOCK // 10 else start + BLOCK
            yield from (start + n for n in self._inner_ends(text[start:end]))
            yield end
            start = end

    def _inner_ends(self, block: str) -> list[int]:
        # Wrapped lines read as running text. Each replacement is one character for one.
        flat = _UNFLAT.sub(" ", block)
        bounds = sentencex.get_sentence_boundaries(self.options.language, flat)
        ends = [bound["end_index"] for bound in bounds[:-1]]
        return stops.corrected(ends, flat) if self.options.language == "en" else ends
