"""How a reader reports a fault."""

import re
from dataclasses import dataclass


@dataclass
class Malformed(Exception):
    """A fault at a line of the file being read."""

    line: int
    message: str


def check_id(line: int, id: str) -> None:
    """Files put these characters between a mention's ids, so one that held them would be cut."""
    if re.search(r"[\s|,;]", id):
        raise Malformed(line, f"an id holds no space, `|`, `,` or `;`; got {id!r:.60}.")
