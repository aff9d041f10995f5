"""The records of an XML file, one at a time. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from html.entities import html5
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nerloom.api import NerloomError, Source

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)", re.S
)


def root_name(source: Source) -> str | None:
    """Without any prefix of a namespace."""
    root = _ROOT.match(source.head)
    return root[1] if root else None


def xml_records(
    source: Source,
    kind: str,
    sets: Collection[str],
    singles: Collection[str],
    unwanted: Collection[str] = (),
) -> Iterator[Element]:
    """Each child of a root that is one of `sets`, or a root that is one of `singles`.

    Tags are as the file spells them, whatever their namespace. To save time, most elements named
    in `unwanted` are never parsed. Such an element must not hold another of its name.
    """
    root = root_name(source)
    if root not in (*sets, *singles):
        found = f"it starts with <{root}>" if root else "it is not XML"
        raise NerloomError(f"{source.name}:1: not {kind}: {found}. See --from.")

    def refuse(reason: str) -> NoReturn:
        raise NerloomError(f"{source.name}:{parser.CurrentLineNumber}: {reason}")

    def character(name: str, _: object) -> None:
        """The DTDs that are never fetched define the same names as HTML."""
        builder.data(html5.get(f"{name};") or refuse(f"not valid XML: undefined entity {name!r}."))

    # An element around the root shows the tree as it grows, which is faster than any events.
    builder, parser = TreeBuilder(), expat.ParserCreate()
    outside = builder.start("outside", {})
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.SkippedEntityHandler = character
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are refused. Write their text out.")
    parser.UseForeignDTD(True)
    try:
        for block in source.blocks():
            parser.Parse(_without(block, unwanted))
            if root in sets and len(outside):
                yield from outside[0][:-1]  # the last may be unfinished
                del outside[0][:-1]
        parser.Parse("", True)
    except expat.ExpatError as error:
        refuse(f"not valid XML: {expat.ErrorString(error.code)}.")
    yield from outside[0] if root in sets else outside


def one_line(text: str) -> str:
    """Without the line ends and indents that only lay out the XML."""
    if "\n" not in text:
        return text.strip()
    return " ".join(filter(None, (line.strip(" \t\r") for line in text.split("\n")))).strip()


def _without(block: str, names: Collection[str]) -> str:
    """Each such element that lies whole in the block leaves only its line ends."""
    opening = re.compile(rf"<({'|'.join(names)})(?: [^<>/]*)?>")
    pieces, done, place = [], 0, 0
    while names and (found := opening.search(block, place)):
        place, name = found.end(), found[1]
        inside = block[place : (end := block.find(f"</{name}>", place))]
        # Were the closing tag missing, the next record's would be found.
        if end >= 0 and f"<{name}>" not in inside and f"<{name} " not in inside:
            pieces += [block[done : found.start()], "\n" * inside.count("\n")]
            done = place = end + len(name) + 3
    return "".join([*pieces, block[done:]])
