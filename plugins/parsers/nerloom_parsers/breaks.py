"""Words that typesetting has broken: by a hyphen at a line's end, or by an invisible character."""

import regex

_BREAK = regex.compile(
    r"[\xad\u200b\u2060\ufeff]+(?:[ \t]*\r?\n[ \t]*)?|(?P<hyphen>[-\u2010])[ \t]*\r?\n[ \t]*"
)
_HEAD = regex.compile(r"(?r)(?<![\w-])\p{Latin}+")
_TAIL = regex.compile(r"\p{Latin}+")
# The hyphen of `lithium-induced` is the writer's own, and the word before it may be a mention.
_SECOND_PART = regex.compile(
    r"\w{3,}(?:ed|ing)|(?:in)?dependent|specific|like|type|free|rich|positive|negative|sensitive"
    r"|resistant|deficient|responsive|inducible|null|bound|driven"
)
LONGEST_WORD = 100


def unbroken(text: str) -> str:
    """The text with letters in the place of each such break, so that no offset moves."""
    return _BREAK.sub(_filled, text) if "\n" in text or not text.isascii() else text


def _filled(gap: regex.Match[str]) -> str:
    head = _HEAD.match(gap.string, max(gap.start() - LONGEST_WORD, 0), gap.start())
    tail = _TAIL.match(gap.string, gap.end())
    if not (head and tail):
        return gap[0]
    if gap["hyphen"]:
        syllables = len(head[0]) > 1 and head[0][1:].islower() and tail[0].islower()
        if not syllables or _SECOND_PART.fullmatch(tail[0]):
            return gap[0]
    return "x" * len(gap[0])
