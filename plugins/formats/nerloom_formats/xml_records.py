"""The records of an XML file, one at a time. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from nerloom.api import NerloomError, Source

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<([\w.:-]+)", re.S
)
# The DTDs that are never fetched define these.
_CHARACTERS = {name.removesuffix(";"): text for name, text in html5.items()}


def root_name(source: Source) -> str | None:
    root = _ROOT.match(source.head)
    return root[1] if root else None


def xml_records(
    source: Source, kind: str, sets: Collection[str], singles: Collection[str]
) -> Iterator[Element]:
    """Each child of a root that is one of `sets`, or a root that is one of `singles`."""
    root = _ROOT.match(source.head)
    if not root or root[1] not in (*sets, *singles):
        found = f"it starts with <{root[1]}>" if root else "it is not XML"
        raise NerloomError(f"{source.name}:1: not {kind}: {found}. See --from.")
    if "<!ENTITY" in root[0]:
        raise NerloomError(f"{source.name}:1: XML entities are refused. Write their text out.")
    # An element around the root shows the tree as it grows, which is faster than any events.
    builder = TreeBuilder()
    outside = builder.start("outside", {})
    parser = XMLParser(target=builder)
    parser.entity.update(_CHARACTERS)
    try:
        for block in source.blocks():
            parser.feed(block)
            if root[1] in sets and len(outside):
                yield from outside[0][:-1]  # the last may be unfinished
                del outside[0][:-1]
        parser.close()
    except ParseError as error:
        reason = expat.ErrorString(error.code)
        raise NerloomError(f"{source.name}:{error.position[0]}: not valid XML: {reason}.") from None
    yield from outside[0] if root[1] in sets else outside


def one_line(text: str) -> str:
    """Without the line ends and indents that only lay out the XML."""
    return (re.sub(r"[ \t\r]*\n[ \t\r\n]*", " ", text) if "\n" in text else text).strip()
