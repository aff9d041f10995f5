"""Text for a terminal, in which nothing that a user wrote can act as a command."""

import io
import os
import re
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from nerloom.documents.document import Document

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


def highlight(document: "Document") -> str:
    from nerloom.display.runs import hue, runs

    pieces = []
    for run in runs(document):
        piece = visible(run.text + "".join(f" [{entity.label}]" for entity in run.ending))
        if run.inside and not os.environ.get("NO_COLOR"):
            piece = f"\x1b[1;4;{31 + hue(run.inside[-1].label) // 60}m{piece}\x1b[0m"
        pieces.append(piece)
    return "".join(pieces)
