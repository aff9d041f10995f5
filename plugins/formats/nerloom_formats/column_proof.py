"""Whether a file is CoNLL, when its ending does not say. Prose ends in "hepatitis B" too."""

import re
from collections.abc import Sequence
from itertools import pairwise

from nerloom.api import Match, Source, usual_tag
from nerloom_formats import columns
from nerloom_formats.columns import MARKER, Sample
from nerloom_formats.text_columns import ID_NAMES, column

# Prose does not end this many lines, and most of its lines, in a lone O.
MANY = 5


def conll_match(source: Source) -> Match:
    if not source.head.strip() or source.head.startswith("#FORMAT=WebAnno"):
        return Match.NO
    seen = columns.sample(source)
    found = columns.tag_columns(seen.columns) if seen.size else []
    if source.head.lstrip().startswith(MARKER) and (found or not seen.size):
        return Match.LIKELY
    if seen.size and seen.has_sure_heading and (words := seen.named_words) is not None:
        if _has_phrases(seen.columns[words]):
            return Match.NO
        if seen.heading[words] != "text" and (found or source.suffix in (".csv", ".tsv")):
            return Match.CERTAIN if found else Match.POSSIBLE
    is_table = not seen.heading and column(seen.first, *ID_NAMES) and not _has_tag(seen.first)
    if is_table or any(map(_has_phrases, seen.columns[:2])):
        return Match.NO
    if source.suffix in (".csv", ".tsv"):
        return Match.LIKELY if found else Match.POSSIBLE if source.suffix == ".tsv" else Match.NO
    proof = max((_proof(seen, index) for index in found), default=Match.NO)
    may_be_prose = source.suffix in ("", ".txt", ".text", ".md")
    return proof if may_be_prose or not found else max(proof, Match.POSSIBLE)


def _proof(seen: Sample, index: int) -> Match:
    """LIKELY if prose cannot look like this. POSSIBLE if it can, so that the user is asked."""
    tags = [usual_tag(cell) for cell in seen.columns[index]]
    # Prose has several columns of words, and rows that differ in width.
    wordy = sum(map(_has_words, seen.columns[:index] + seen.columns[index + 1 :]))
    if 3 * len(tags) < 2 * seen.size or (wordy > 1 and len(tags) < 2 * MANY and not seen.has_tabs):
        return Match.NO
    outside = sum(cell in ("O", "o") for cell in seen.columns[index])
    labelled = sum(bool(re.match("[BISU][-_].", tag)) for tag in tags)
    all_tags = 4 * sum(map(columns.is_tag, tags)) >= 3 * len(tags)
    continued = any(
        a[:1] + b[:1] in ("BI", "BE", "BL") and a[1:] == b[1:] for a, b in pairwise(tags)
    )
    if seen.has_tabs:
        proven = labelled or continued or (outside and len(tags) > 1)
    else:
        signs = bool(outside) + bool(labelled) + continued
        proven = (all_tags and signs > 1) or (outside >= MANY and 2 * outside >= len(tags))
    if proven:
        return Match.LIKELY
    plausible = labelled == len(tags) or 2 * outside >= len(tags) or (all_tags and outside)
    is_even = len(tags) == seen.size > 1
    return Match.POSSIBLE if plausible and is_even and wordy <= 1 else Match.NO


def _has_tag(cells: Sequence[str]) -> bool:
    return any(map(columns.is_tag, cells))


def _has_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in cell for cell in cells) > len(cells)


def _has_words(cells: Sequence[str]) -> bool:
    """As opposed to numbers, parts of speech and tags."""
    return any(cell != cell.upper() and not re.match("[BI]-", cell) for cell in cells)
