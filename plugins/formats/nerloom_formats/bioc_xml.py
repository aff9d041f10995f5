"""BioC XML, a document at a time. No entity is expanded, and nothing is fetched."""

import copy
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NoReturn
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from nerloom.api import Document, Format, Match, NerloomError, Setup, Source, Target
from nerloom_formats import bioc
from nerloom_formats.bioc import LINE, Record
from nerloom_formats.bioc_json import BioCJson
from nerloom_formats.records import explain
from nerloom_formats.xml_records import root_name

# For each element: its attributes, then its children in the order of BioC's DTD.
_SHAPES = {
    "collection": ("", "source date key infons"),
    "document": ("", "id infons passages annotations relations"),
    "passage": ("", "infons offset text sentences annotations relations"),
    "sentence": ("", "infons offset text annotations relations"),
    "annotation": ("id", "infons locations text"),
    "location": ("offset length", ""),
    "relation": ("id", "infons nodes"),
    "node": ("refid role", ""),
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class BioCXml(Format):
    suffixes = (".xml", ".bioc")

    @classmethod
    def match(cls, source: Source) -> Match:
        if root_name(source) == "collection":
            return Match.CERTAIN
        return Match.LIKELY if super().match(source) else Match.NO

    def keeps(self, key: str) -> bool:
        return key in bioc.KEPT

    def read(self, source: Source) -> Iterator[Document]:
        if source.head.lstrip().startswith(("{", "[")):
            yield from BioCJson(self.options, Setup()).read(source)
            return
        for collection, element in _elements(source):
            line = int(element.attrib[LINE])
            try:
                yield bioc.to_document(_record(element), _record(collection), source, line)
            except (ValueError, RecursionError) as error:
                source.invalid(line, f"not a BioC document: {explain(error)}")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        documents = iter(documents)
        first = next(documents, None)
        collection = bioc.collection_of(first)
        collection.pop("wrapper", None)
        target.stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        target.stream.write('<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
        target.stream.write(_xml("collection", collection, target).removesuffix("</collection>\n"))
        for document in chain([first] if first else [], documents):
            target.stream.write(_xml("document", bioc.to_record(document, target), target))
        target.stream.write("</collection>\n")


def _elements(source: Source) -> Iterator[tuple[Element, Element]]:
    """Each <document>, after its <collection>, which holds no documents."""
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    opened: list[Element] = []
    finished: list[tuple[Element, Element]] = []

    def refuse(reason: str) -> NoReturn:
        raise NerloomError(f"{source.name}:{parser.CurrentLineNumber}: {reason}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not opened and tag != "collection":
            refuse(f"not BioC: it starts with <{tag}>. Of XML, BioC, PubMed and JATS are read.")
        opened.append(builder.start(tag, attributes | {LINE: str(parser.CurrentLineNumber)}))

    def end(tag: str) -> None:
        builder.end(tag)
        element = opened.pop()
        if tag == "document" and len(opened) == 1:
            opened[0].remove(element)
            # A copy, since the next document may have begun by the time that this one is used.
            finished.append((copy.copy(opened[0]), element))

    def entity(name: str, *_: object) -> None:
        refuse(f"XML entities such as {name!r} are refused. Write their text out instead.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        for block in source.blocks():
            parser.Parse(block)
            yield from finished
            finished.clear()
        parser.Parse("", True)
        yield from finished
    except expat.ExpatError as error:
        refuse(f"not valid XML: {expat.ErrorString(error.code)}.")


def _record(element: Element) -> Record:
    record: Record = {name: value for name, value in element.attrib.items() if name != LINE}
    if element.tag == "annotation":
        record[LINE] = int(element.attrib[LINE])
    for child in element:
        if child.tag == "infon":
            record.setdefault("infons", {})[child.get("key", "")] = "".join(child.itertext())
        elif child.tag in _SHAPES:
            record.setdefault(f"{child.tag}s", []).append(_record(child))
        else:
            record[child.tag] = "".join(child.itertext())
    return record


def _xml(tag: str, record: Record, target: Target) -> str:
    element = _element(tag, record, target)
    ElementTree.indent(element)
    # A parser would read a bare carriage return as a line feed.
    text = ElementTree.tostring(element, "unicode").replace("\r", "&#13;")
    text, replaced = _NOT_XML.subn("\ufffd", text)
    target.losses["control characters"] += replaced
    return text + "\n"


def _element(tag: str, record: Record, target: Target) -> Element:
    attributes, children = (names.split() for names in _SHAPES[tag])
    element = Element(tag, {name: _text(record[name]) for name in attributes if name in record})
    unknown = record.keys() - {*attributes, *children}
    target.losses["values outside BioC's own keys"] += sum(bool(record[key]) for key in unknown)
    for name in filter(record.__contains__, children):
        if name == "infons":
            for key, value in record[name].items():
                SubElement(element, "infon", key=key).text = _text(value)
        elif name[:-1] in _SHAPES:
            element.extend([_element(name[:-1], item, target) for item in record[name]])
        elif record[name] or name != "text":
            SubElement(element, name).text = _text(record[name])
    return element


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
