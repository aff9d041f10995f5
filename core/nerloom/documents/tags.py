"""Tag schemes, for tagging decoders and column formats."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from nerloom.documents.entity import UNTYPED
from nerloom.documents.sentence import Span

Scheme = Literal["bio", "bioes", "bilou", "iob1", "io"]

_FIRST_LAST_ONLY = {
    "bio": "B I B",
    "bioes": "B E S",
    "bilou": "B L U",
    "iob1": "I I I",
    "io": "I I I",
}
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}
_LOWER = re.compile(r"[bio]|(?!e-mail)[biesul][-_].+")
_SUFFIXED = re.compile(r"(.+)[-_]([BIESLU])")


def spans_to_tags(spans: Iterable[Span], length: int, scheme: Scheme = "bio") -> list[str]:
    """One tag per word, for spans that do not overlap."""
    first, last, only = _FIRST_LAST_ONLY[scheme].split()
    tags = ["O"] * length
    for start, end, label, *_ in sorted(spans):
        prefixes = [only] if end - start == 1 else [first, *"I" * (end - start - 2), last]
        if scheme == "iob1" and start and tags[start - 1][2:] == label:
            prefixes[0] = "B"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def tags_to_spans(tags: Sequence[str]) -> list[Span]:
    """The spans that conlleval would find, in any scheme: a stray I- opens a mention."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, label = split_tag(tag)
        if is_open and prefix in "IE" and label == spans[-1].label:
            spans[-1] = Span(spans[-1].start, index + 1, label)
        elif prefix != "O":
            spans.append(Span(index, index + 1, label))
        is_open = prefix in "BI"
    return spans


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix, as one of B, I, O, E and S, and its label. A bare label stands for I."""
    if tag == "O":
        return "O", ""
    if tag[:1] in "BIESLUM" and tag[1:2] in ("", "-", "_"):
        return _SYNONYMS.get(tag[:1], tag[:1]), tag[2:] or UNTYPED
    return "I", tag


@lru_cache(maxsize=4096)
def usual_tag(tag: str) -> str:
    """A tag as the schemes spell it: `b-Gene` and `Gene-B` are `B-Gene`, and `-` is `O`."""
    if split_tag(tag)[1] != tag:
        return tag
    if _LOWER.fullmatch(tag):
        return tag[0].upper() + tag[1:]
    if suffixed := _SUFFIXED.fullmatch(tag):
        return f"{suffixed[2]}-{suffixed[1]}"
    return "O" if tag in ("-", "_") else tag


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """The spans that one row of tags can hold. Of two that overlap, the longer stays."""
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: (span.start - span.end, span)):
        words = range(span.start, span.end)
        if taken.isdisjoint(words):
            kept.append(span)
            taken.update(words)
    return sorted(kept)
