"""Text for a terminal, in which nothing that a user wrote can act as a command."""

import io
import os
import re
from typing import TextIO

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.markup import details_text, hue, slices

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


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
    pieces = []
    for part in slices(document.text, document.entities):
        piece = visible(part.text + "".join(map(_caption, part.ending)))
        if part.inside and not os.environ.get("NO_COLOR"):
            piece = f"\x1b[1;4;{31 + hue(part.inside[-1].label) // 60}m{piece}\x1b[0m"
        pieces.append(piece)
    return "".join(pieces)


def _caption(entity: Entity) -> str:
    details = details_text(entity)
    return f" [{entity.label} {details}]" if details else f" [{entity.label}]"
