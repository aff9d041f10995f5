"""How a reader reports a fault."""

from dataclasses import dataclass


@dataclass
class Malformed(Exception):
    """A fault at a line of the file being read."""

    line: int
    message: str
