"""What PubMed and PubMed Central export."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nerloom.api import Document
from nerloom_formats import passages

TITLE, ABSTRACT = "title", "abstract"
# NLM's stand-in for a title that it has not translated.
_NO_TITLE = re.compile(r"\[?(not available|in process citation)\.?\]?\.?", re.I)


class Part(NamedTuple):
    """A passage, after the name of its section."""

    name: str
    text: str
    kind: str = ""
    """The file's own word for the section's type."""
    abstract: bool = False
    """True for a labelled part of a structured abstract."""


def article(
    name: str, parts: Iterable[Part | tuple[str, str]], date: str, journal: str
) -> Document:
    kept = [Part(*part) for part in parts if part[1]]
    text, sections = passages.join(part[:2] for part in kept)
    for section, part in zip(sections, kept, strict=True):
        if part.kind:
            section["kind"] = part.kind
        if part.abstract:
            section["abstract"] = True
    year = re.search(r"[0-9]{4}", date)
    about = {"year": int(year[0]) if year else None, "journal": journal or None}
    return Document(name, text, extra=about | {passages.SECTIONS: sections})


def first_title(*titles: str) -> str:
    return next((title for title in titles if title and not _NO_TITLE.fullmatch(title)), "")
