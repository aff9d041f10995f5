"""Corrections to sentencex, for the full stops of scientific English."""

import regex

# As in `Xanthomonas oryzae pv. oryzae` and `Ae. aegypti`.
_AFTER_ABBREVIATION = regex.compile(
    r"(?<=\b(?:spp?|ssp|subsp|pv|bv|sv|var|str|gen|nov|approx|resp|incl)\.\s+)[\p{Ll}\d(]"
    r"|(?<=\bcv\.\s+)|(?<=\b\p{Lu}\p{Ll}\.\s+)\p{Ll}{4,}\b"
)
# As in `vitamin D. Rickets followed`, where sentencex sees someone's initial.
_LETTERED_NAME = regex.compile(
    r"\b(?:\p{Ll}{3,}(?:(?<!a|with)in|ase|itis|ogen|enzyme|philia)"
    r"|(?i:vitamin|hepatitis|influenza|type|group|class|grade|stage|phase|factor|complex"
    r"|substance|chromosome|degrees))\s\p{Lu}\.\s+(?=\p{Lu}\p{Ll})"
)
_LONE_CAPITAL = regex.compile(r"\s\p{Lu}\.\s+\p{Lu}\p{Ll}")
REACH = 40


def corrected(ends: list[int], text: str) -> list[int]:
    """The starts of the sentences after the first, given those that sentencex found."""
    kept = {end for end in ends if not _AFTER_ABBREVIATION.match(text, end)}
    # Searching the whole text for such names would take longer than sentencex does.
    for place in map(regex.Match.start, _LONE_CAPITAL.finditer(text)):
        names = _LETTERED_NAME.finditer(text, max(place - REACH, 0), place + REACH)
        kept.update(name.end() for name in names)
    return sorted(kept)
