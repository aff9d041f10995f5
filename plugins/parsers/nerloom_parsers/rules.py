"""The default segmenter."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sentencex

from nerloom.api import Offsets, PackedOffsets, Segmenter, Sentence, Setup
from nerloom_parsers import RulesOptions, stops
from nerloom_parsers.breaks import unbroken
from nerloom_parsers.lines import meant_breaks
from nerloom_parsers.words import WORDS, word_edges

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

    def segment(self, text: str) -> list[Sequence[Offsets]]:
        starts, ends = word_edges(unbroken(text), self.style)
        cuts = [0, *(bisect_left(starts, end) for end in self._sentence_ends(text))]
        return [PackedOffsets(starts[a:b], ends[a:b]) for a, b in pairwise(cuts) if a < b]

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
