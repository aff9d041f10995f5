"""A text with its mentions marked, even nested, crossing and discontinuous ones."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from nerloom.documents.entity import Entity

# Notebooks would otherwise set the text between two dollar signs as mathematics.
NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'
# Inline styles work alike in a page and in a notebook.
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9"
_LABEL = "font-size:.68em;font-weight:600;margin:0 .1em 0 .4em;user-select:none"
_DETAILS = "font-size:.68em;margin:0 .1em 0 .3em;user-select:none"


class Slice(NamedTuple):
    """A part of a text in which no mention starts or ends."""

    text: str
    inside: list[Entity]
    """The mentions that cover it, the outermost first."""
    ending: list[Entity]
    """Those with a fragment that ends here, the innermost first."""


def slices(text: str, entities: Sequence[Entity]) -> Iterator[Slice]:
    opening: dict[int, list[tuple[int, Entity]]] = defaultdict(list)
    edges = {len(text)}
    for entity in entities:
        for start, end in entity.ranges:
            if start < (end := min(end, len(text))):
                opening[start].append((end, entity))
                edges |= {start, end}
    position, open_ranges = 0, list[tuple[int, Entity]]()
    for edge in sorted(edges - {0}):
        open_ranges += sorted(opening[position], key=lambda opened: -opened[0])
        inside = [entity for _, entity in open_ranges]
        ending = [entity for end, entity in reversed(open_ranges) if end == edge]
        yield Slice(text[position:edge], inside, ending)
        position, open_ranges = edge, [opened for opened in open_ranges if opened[0] > edge]


def hue(label: str) -> int:
    """In degrees. A label has the same colour in every document and run."""
    return zlib.crc32(label.encode(errors="replace")) % 360


def concepts_text(entity: Entity) -> str:
    """Its ids, each with its name if it has one; empty if it has none."""
    return "; ".join(f"{c.id} {c.name}" if c.name else c.id for c in entity.concepts)


def details_text(entity: Entity) -> str:
    """Its concepts, then its attributes, as in `MESH:D006073 Gout · negated · site=toe`."""
    attributes = (name if v is True else f"{name}={v}" for name, v in entity.attributes.items())
    return " · ".join(filter(None, [concepts_text(entity), *attributes]))


def to_html(text: str, entities: Sequence[Entity]) -> str:
    marked = "".join(map(_marked, slices(text, entities)))
    return f'<div {NO_MATH} dir="auto" style="{_TEXT}">{marked}</div>'


def _marked(part: Slice) -> str:
    if not part.inside:
        return escape(part.text)
    # The innermost mention fills the slice, and each one around it draws a line below.
    *outer, inner = (hue(entity.label) for entity in part.inside)
    lines = ",".join(
        f"0 {2 * depth}px 0 hsl({degrees} 60% 50%)" for depth, degrees in enumerate(outer[::-1], 1)
    )
    style = (
        f"background:hsl({inner} 85% 86%);color:#111;padding:.12em 0;box-shadow:{lines or 'none'}"
    )
    title = ", ".join(
        e.label if e.score is None else f"{e.label} {e.score:.2f}" for e in part.inside
    )
    labels = "".join(map(_caption, part.ending))
    return f'<mark style="{style}" title="{escape(title)}">{escape(part.text)}{labels}</mark>'


def _caption(entity: Entity) -> str:
    label = f'<bdi style="{_LABEL}">{escape(entity.label)}</bdi>'
    if details := details_text(entity):
        return f'{label}<bdi style="{_DETAILS}">{escape(details)}</bdi>'
    return label
