"""Very long sentences, such as a table without a full stop, pass in overlapping windows.

That keeps time and memory linear in the length for every stage, self-attention included.
"""

from collections.abc import Sequence
from dataclasses import replace

from nerloom.documents.parse import Parse
from nerloom.documents.sentence import Sentence, Span

MAX_WORDS = 512
OVERLAP = 128


def cut(sentence: Sentence) -> list[Sentence]:
    """The windows of a sentence. Most sentences are one window."""
    if len(sentence.words) <= MAX_WORDS:
        return [sentence]
    starts = range(0, len(sentence.words) - OVERLAP, MAX_WORDS - OVERLAP)
    return [_slice(sentence, start, start + MAX_WORDS) for start in starts]


def join(windows: Sequence[Sequence[Span]]) -> Sequence[Span]:
    """The spans of a sentence, from those of its windows.

    A span is taken from the window in which its first word is furthest from an edge, unless an
    earlier window has claimed that word.
    """
    if len(windows) == 1:
        return windows[0]
    joined: list[Span] = []
    reach = 0
    for index, spans in enumerate(windows):
        offset = index * (MAX_WORDS - OVERLAP)
        low = max(OVERLAP // 2 if index else 0, reach - offset)
        high = MAX_WORDS if index == len(windows) - 1 else MAX_WORDS - OVERLAP // 2
        owned = [span.shifted(offset) for span in spans if low <= span.start < high]
        reach = max((span.end for span in owned), default=reach)
        joined += owned
    return joined


def _slice(sentence: Sentence, start: int, end: int) -> Sentence:
    spans = [s.shifted(-start) for s in sentence.spans if start <= s.start and s.end <= end]
    if parse := sentence.parse:
        heads = enumerate(parse.heads[start:end])
        inside = [head - start if start <= head < end else word for word, head in heads]
        parse = Parse(parse.pos[start:end], inside, parse.relations[start:end])
    words, offsets = sentence.words[start:end], sentence.offsets[start:end]
    return replace(sentence, words=words, offsets=offsets, spans=spans, parse=parse)
