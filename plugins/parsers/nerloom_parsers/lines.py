"""Which line breaks the writer meant, and which only wrap a paragraph."""

from collections.abc import Iterator
from itertools import pairwise

import regex

_LINE = regex.compile(r"(?P<text>[^\r\n]*)(?:(?P<end>\r\n?|\n)[ \t]*)*")
_BULLET = regex.compile(r"(?:[-*+\u2013\u2022\u2023\u25aa\u25cf\u25e6\xb7]|\d{1,2}[.)])[ \t]+\S")
_FULL_STOP = regex.compile(r"[^\s\d][.?!](?!\S)")

# Nobody wraps lines this wide, so a break beside a longer line is meant, as after a heading.
WIDEST_WRAP = 200
# Nor narrower than this. Lines with no full stop among them are more likely a list than prose.
NARROWEST_WRAP, NARROWEST_WRAP_WITHOUT_STOPS = 30, 60
# In a proportional font, a full line may have only this share of the longest one's characters.
FULL = 0.75


def meant_breaks(text: str, *, every: bool) -> Iterator[int]:
    """Where each line ends that also ends a sentence, and where the text ends."""
    paragraph: list[regex.Match[str]] = []
    for line, following in pairwise(_LINE.finditer(text)):
        paragraph.append(line)
        blank = len(line.captures("end")) > 1 or not following["text"]
        unwrapped = max(len(line["text"]), len(following["text"])) > WIDEST_WRAP
        if every or blank or unwrapped:
            yield from _item_ends(paragraph)
            yield line.end()
            paragraph = []


def _item_ends(paragraph: list[regex.Match[str]]) -> Iterator[int]:
    """A line is an item of a list if a bullet follows, or if it had room for the next word."""
    if len(paragraph) == 1:
        return
    texts = [line["text"].strip() for line in paragraph]
    has_stops = any(map(_FULL_STOP.search, texts))
    narrowest = NARROWEST_WRAP if has_stops else NARROWEST_WRAP_WITHOUT_STOPS
    width = max(narrowest, FULL * max(map(len, texts)))
    bulleted = sum(bool(_BULLET.match(text)) for text in texts) > 1
    for line, (text, following) in zip(paragraph, pairwise(texts), strict=False):
        if bulleted and _BULLET.match(following):
            yield line.end()
        elif following and len(f"{text} {following.split()[0]}") <= width:
            indented = bulleted and line[0].endswith((" ", "\t"))
            if not (indented or _runs_on(text, following)):
                yield line.end()


def _runs_on(text: str, following: str) -> bool:
    ends_a_sentence = following[0].islower() and _FULL_STOP.search(following)
    return bool(ends_a_sentence) or text.endswith((",", "-", "\u2010", "\xad"))
