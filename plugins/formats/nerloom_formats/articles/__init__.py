"""What PubMed and PubMed Central export."""

import re
from collections.abc import Iterable

from nerloom.api import Document
from nerloom_formats import passages

TITLE, ABSTRACT = "title", "abstract"


def article(name: str, parts: Iterable[tuple[str, str]], date: str, journal: str) -> Document:
    """A document of passages, each after its section's name."""
    text, sections = passages.join(parts)
    year = re.search(r"[0-9]{4}", date)
    about = {"year": int(year[0]) if year else None, "journal": journal or None}
    return Document(name, text, extra=about | {passages.SECTIONS: sections})
