"""Very long sentences, such as a table without a full stop, pass in overlapping windows.

That keeps time and memory linear in the length for every stage, self-attention included.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from nerloom.documents.parse import Parse
from nerloom.documents.sentence import Sentence, Span

Answer = TypeVar("Answer")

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


def join_by_word(windows: Sequence[Sequence[Answer]]) -> Sequence[Answer]:
    """One answer for each word of a sentence, from the window in which it has most context."""
    joined = list(windows[0])
    for answers in windows[1:]:
        joined[-OVERLAP // 2 :] = answers[OVERLAP // 2 :]
    return joined


def _slice(sentence: Sentence, start: int, end: int) -> Sentence:
    spans = [s.shifted(-start) for s in sentence.spans if start <= s.start and s.end <= end]
    parse, tree = (p and _slice_parse(p, start, end) for p in (sentence.parse, sentence.tree))
    words, offsets = sentence.words[start:end], sentence.offsets[start:end]
    return replace(sentence, words=words, offsets=offsets, spans=spans, parse=parse, tree=tree)


def _slice_parse(parse: Parse, start: int, end: int) -> Parse:
    heads = enumerate(parse.heads[start:end])
    inside = [head - start if start <= head < end else word for word, head in heads]
    return Parse(parse.pos[start:end], inside, parse.relations[start:end])
