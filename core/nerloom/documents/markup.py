"""A text with its mentions marked, even nested, crossing and discontinuous ones."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from nerloom.documents.entity import Entity

# Notebooks would otherwise set the text between two dollar signs as mathematics.
NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'
# In degrees. Each lies near one of a terminal's six colours.
HUES = {"Disease": 2, "Species": 48, "Gene": 115, "CellLine": 178, "Chemical": 222, "Variant": 295}
# A notebook may drop a style sheet, so these styles are inline.
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9"
_LABEL = "font-size:.68em;font-weight:600;margin:0 .1em 0 .4em;user-select:none"
_DETAILS = "font-size:.68em;margin:0 .1em 0 .3em;user-select:none"


class Slice(NamedTuple):
    """A part of a text in which no mention starts or ends."""

    start: int
    text: str
    inside: list[Entity]
    """The mentions that cover it, the outermost first."""
    ending: list[Entity]
    """Those with a fragment that ends here, the innermost first."""


def slices(text: str, entities: Sequence[Entity], cuts: Iterable[int] = ()) -> Iterator[Slice]:
    """Given `cuts`, the slices run from the first to the last, and break at each."""
    opening: dict[int, list[tuple[int, Entity]]] = defaultdict(list)
    edges = {min(max(cut, 0), len(text)) for cut in cuts} or {0, len(text)}
    for entity in entities:
        for start, end in entity.ranges:
            if start < (end := min(end, len(text))):
                opening[start].append((end, entity))
                edges |= {start, end}
    open_ranges: list[tuple[int, Entity]] = []
    for start, edge in pairwise(sorted(edges)):
        open_ranges += sorted(opening[start], key=lambda opened: -opened[0])
        ending = [entity for end, entity in reversed(open_ranges) if end == edge]
        yield Slice(start, text[start:edge], [entity for _, entity in open_ranges], ending)
        open_ranges = [opened for opened in open_ranges if opened[0] > edge]


def hue(label: str) -> int:
    """A label has the same hue in every document, run and view."""
    return HUES.get(label, zlib.crc32(label.encode(errors="replace")) % 360)


def colour(label: str) -> str:
    """Other labels are muted, so that none looks like one of `HUES`."""
    return f"hsl({hue(label)} {'85% 83%' if label in HUES else '40% 74%'})"


def is_negated(entity: Entity) -> bool:
    return entity.attributes.get("negated") is True


def concepts_text(entity: Entity) -> str:
    """Its ids, each with its name if it has one; empty if it has none."""
    return "; ".join(f"{c.id} {c.name}" if c.name else c.id for c in entity.concepts)


def attribute_texts(entity: Entity) -> list[str]:
    return [name if v is True else f"{name}={v}" for name, v in entity.attributes.items()]


def details_text(entity: Entity) -> str:
    """Its concepts, then its attributes, as in `MESH:D006073 Gout · negated · site=toe`."""
    return " · ".join(filter(None, [concepts_text(entity), *attribute_texts(entity)]))


def to_html(text: str, entities: Sequence[Entity]) -> str:
    marked = "".join(map(_marked, slices(text, entities)))
    return f'<div {NO_MATH} dir="auto" style="{_TEXT}">{marked}</div>'


def _marked(part: Slice) -> str:
    if not part.inside:
        return escape(part.text)
    # The innermost mention fills the slice, and each one around it draws a line below.
    inner, *outer = (colour(entity.label) for entity in reversed(part.inside))
    lines = ",".join(f"0 {3 * depth}px 0 {line}" for depth, line in enumerate(outer, 1))
    style = f"background:{inner};color:#111;padding:.12em 0;box-shadow:{lines or 'none'}"
    title = ", ".join(e.label + ("" if e.score is None else f" {e.score:.2f}") for e in part.inside)
    text = f"<s>{escape(part.text)}</s>" if any(map(is_negated, part.inside)) else escape(part.text)
    labels = "".join(map(_caption, part.ending))
    return f'<mark style="{style}" title="{escape(title)}">{text}{labels}</mark>'


def _caption(entity: Entity) -> str:
    label = f'<bdi style="{_LABEL}">{escape(entity.label)}</bdi>'
    details = escape(details_text(entity))
    return f'{label}<bdi style="{_DETAILS}">{details}</bdi>' if details else label
