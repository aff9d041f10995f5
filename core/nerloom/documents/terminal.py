"""Text for a terminal, in which nothing that a user wrote can act as a command."""

import io
import os
import re
from typing import TextIO

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.markup import details_text, hue, is_negated, slices

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR_CODES = (31, 33, 32, 36, 34, 35)  # round the circle of hues, from red


def visible(text: str) -> str:
    """The text with every character that would command a terminal spelt out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


class VisibleStream(io.StringIO):
    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self.terminal = terminal

    def write(self, text: str) -> int:
        return self.terminal.write(visible(text))


def highlight(document: Document) -> str:
    pieces: list[str] = []
    for part in slices(document.text, document.entities):
        text, caption = visible(part.text), visible("".join(map(_caption, part.ending)))
        if part.inside and not os.environ.get("NO_COLOR"):
            code = _COLOUR_CODES[round(hue(part.inside[-1].label) / 60) % 6]
            text = f"\x1b[9m{text}\x1b[29m" if any(map(is_negated, part.inside)) else text
            text, caption = f"\x1b[1;4;{code}m{text}", f"{caption}\x1b[0m"
        pieces += text, caption
    return "".join(pieces)


def _caption(entity: Entity) -> str:
    details = details_text(entity)
    return f" [{entity.label} {details}]" if details else f" [{entity.label}]"
