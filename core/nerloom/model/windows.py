"""Very long sentences, such as a table without a full stop, pass in overlapping stretches.

That keeps time and memory linear in the length for every stage, self-attention included.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from nerloom.documents.gapped import GappedSpan
from nerloom.documents.parse import Parse
from nerloom.documents.sentence import Sentence, Span

Mention = TypeVar("Mention", bound=Span | GappedSpan)

MAX_WORDS = 512
OVERLAP = 128


def cut(sentence: Sentence) -> list[Sentence]:
    """The stretches of a sentence. Most are their own only one."""
    if len(sentence.words) <= MAX_WORDS:
        return [sentence]
    starts = range(0, len(sentence.words) - OVERLAP, MAX_WORDS - OVERLAP)
    return [_slice(sentence, start, start + MAX_WORDS) for start in starts]


def join(stretches: Sequence[Sequence[Mention]]) -> Sequence[Mention]:
    """The spans of a sentence, from those of its stretches.

    A span is taken from the stretch in which its first word is furthest from an edge, unless an
    earlier stretch has claimed that word.
    """
    if len(stretches) == 1:
        return stretches[0]
    joined: list[Mention] = []
    reach = 0
    for index, spans in enumerate(stretches):
        offset = index * (MAX_WORDS - OVERLAP)
        low = max(OVERLAP // 2 if index else 0, reach - offset)
        high = MAX_WORDS if index == len(stretches) - 1 else MAX_WORDS - OVERLAP // 2
        owned = _shift((span for span in spans if low <= span.start < high), offset)
        reach = max((span.end for span in owned), default=reach)
        joined += owned
    return joined


def _shift(spans: Iterable[Mention], by: int) -> list[Mention]:
    shifted = []
    for span in spans:
        moved: Any = span._replace(start=span.start + by, end=span.end + by)
        if isinstance(span, GappedSpan):
            moved = moved._replace(fragments=tuple((a + by, b + by) for a, b in span.fragments))
        shifted.append(moved)
    return shifted


def _slice(sentence: Sentence, start: int, end: int) -> Sentence:
    spans = _shift((s for s in sentence.spans if start <= s.start and s.end <= end), -start)
    gapped = _shift((s for s in sentence.gapped if start <= s.start and s.end <= end), -start)
    if parse := sentence.parse:
        heads = enumerate(parse.heads[start:end])
        inside = [head - start if start <= head < end else word for word, head in heads]
        parse = Parse(parse.pos[start:end], inside, parse.relations[start:end])
    words, offsets = sentence.words[start:end], sentence.offsets[start:end]
    return replace(sentence, words=words, offsets=offsets, spans=spans, gapped=gapped, parse=parse)
