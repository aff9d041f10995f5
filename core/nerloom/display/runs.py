"""A text as flat runs, so that nested, crossing and discontinuous mentions can all be shown."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nerloom.documents.document import Document, Entity


class Run(NamedTuple):
    text: str
    inside: list[Entity]
    """The mentions that cover this run, the outermost first."""
    ending: list[Entity]
    """Those with a fragment that ends here, the innermost first."""


def runs(document: Document) -> Iterator[Run]:
    size = len(document.text)
    opening: dict[int, list[tuple[int, Entity]]] = defaultdict(list)
    edges = {size}
    for entity in document.entities:
        for start, end in entity.ranges:
            if start < (end := min(end, size)):
                opening[start].append((end, entity))
                edges |= {start, end}
    position, open_ranges = 0, list[tuple[int, Entity]]()
    for edge in sorted(edges - {0}):
        open_ranges += sorted(opening[position], key=lambda opened: -opened[0])
        inside = [entity for _, entity in open_ranges]
        ending = [entity for end, entity in reversed(open_ranges) if end == edge]
        yield Run(document.text[position:edge], inside, ending)
        position, open_ranges = edge, [opened for opened in open_ranges if opened[0] > edge]


def hue(label: str) -> int:
    """In degrees. A label has the same colour in every document and run."""
    return zlib.crc32(label.encode(errors="replace")) % 360
