"""How several passages become one text."""

from collections.abc import Iterable
from typing import Any

SECTIONS = "sections"
# A blank line ends a sentence, even after a title that has no full stop.
BETWEEN = "\n\n"


def join(passages: Iterable[tuple[str, str]]) -> tuple[str, list[dict[str, Any]]]:
    """One text of passages that each come after their section's name, and where each lies."""
    texts, sections, position = [], [], 0
    for name, text in passages:
        if text:
            texts.append(text)
            sections.append({"start": position, "end": position + len(text), "name": name})
            position += len(text) + len(BETWEEN)
    return BETWEEN.join(texts), sections
