"""What PubMed and PubMed Central export."""

import re
from collections.abc import Iterable
from typing import Any

from nerloom.api import Document
from nerloom_formats import passages

TITLE, ABSTRACT = "title", "abstract"
_YEAR = re.compile(r"[0-9]{4}")
# NLM's stand-in for a title that it has not translated.
_NO_TITLE = re.compile(r"\[?(not available|in process citation)\.?\]?\.?", re.I)


Part = tuple[str, str] | tuple[str, str, dict[str, Any]]
"""The name of a section, a passage of its text, and any further keys of the section."""


def article(name: str, parts: Iterable[Part], date: str, journal: str) -> Document:
    kept = [part for part in parts if part[1]]
    text, sections = passages.join([part[:2] for part in kept])
    for section, part in zip(sections, kept, strict=True):
        section.update(*part[2:])
    year = int(found[0]) if (found := _YEAR.search(date)) else None
    extra = {"year": year, "journal": journal or None, passages.SECTIONS: sections}
    return Document(name, text, extra=extra)


def first_title(*titles: str) -> str:
    for title in titles:
        if title and not _NO_TITLE.fullmatch(title):
            return title
    return ""
