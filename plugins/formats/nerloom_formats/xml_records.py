"""The records of an XML file, one at a time. No entity is expanded, and nothing is fetched."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from html.entities import html5
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nerloom.api import NerloomError, Source

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)", re.S
)

# An unwanted element that is still open after so many characters is parsed after all.
LONGEST_CUT = 200_000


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
        if cut and source.path:  # only the whole text gives the fault's true line
            with source.beside(source.path) as whole:
                deque(xml_records(whole, kind, sets, singles), maxlen=0)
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
    cut = unwanted and source.path and source.path.is_file()
    try:
        for block in _without(unwanted, source.blocks()) if cut else source.blocks():
            parser.Parse(block)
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


def _without(names: Collection[str], blocks: Iterable[str]) -> Iterator[str]:
    """The text without most elements of these names. `find` is twice as fast as a pattern."""
    opening, unclosed = re.compile(f"<({'|'.join(names)})(?: [^<>/]*)?>"), ""
    for block in blocks:
        text, kept = unclosed + block, []
        start, place, stop = 0, 0, len(text)
        while tag := opening.search(text, place):
            name, place = tag[1], tag.end()
            # A second opening tag ends the search, lest a missing closing tag cost the next record.
            end = text.find(name, place)
            while end >= 0 and text[end + len(name) : end + len(name) + 1] not in "> ":
                end = text.find(name, end + 1)
            if end >= 0 and text.startswith(f"</{name}>", end - 2):
                kept.append(text[start : tag.start()])
                start = place = end + len(name) + 1
            elif end < 0 and stop - place < LONGEST_CUT:
                stop = tag.start()
                break
        unclosed = text[stop:]
        yield "".join([*kept, text[start:stop]])
    yield unclosed
