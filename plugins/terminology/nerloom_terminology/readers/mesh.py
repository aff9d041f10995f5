"""MeSH's XML, of descriptors or of supplementary records."""

from collections.abc import Iterator
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString, errors

from nerloom_terminology.index.entry import Entry
from nerloom_terminology.readers.malformed import Malformed

# Each kind of record, with where its id and its name are.
RECORDS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName/String"),
    "SupplementalRecord": ("SupplementalRecordUI", "SupplementalRecordName/String"),
}
# One file holds all of MeSH, so these labels take their own branches of its tree.
BRANCHES = {"disease": ("C", "F03"), "chemical": ("D",), "species": ("B",)}
SUPPLEMENTARY_CLASSES = {"disease": ("3",), "chemical": ("1", "2"), "species": ("4",)}


def read_mesh(file: TextIO, label: str) -> Iterator[Entry]:
    """The records that suit a label, each with the terms of all its concepts."""
    for line, record in _records(file):
        id, name = (record.findtext(place, "").strip() for place in RECORDS[record.tag])
        if not id or not name:
            raise Malformed(line, f"this {record.tag} has no {'name' if id else 'id'}.")
        if _suits(record, label.lower()):
            terms = record.iterfind("ConceptList/Concept/TermList/Term/String")
            yield Entry(f"MESH:{id}", name, [term.text or "" for term in terms])


def _suits(record: Element, label: str) -> bool:
    if label not in BRANCHES:
        return True
    if record.tag == "SupplementalRecord":
        return record.get("SCRClass", "1") in SUPPLEMENTARY_CLASSES[label]
    places = [place.text or "" for place in record.iterfind("TreeNumberList/TreeNumber")]
    return any(place.startswith(BRANCHES[label]) for place in places)


def _records(file: TextIO) -> Iterator[tuple[int, Element]]:
    """Each record with its first line. One is in memory at a time, and no DTD is fetched."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    root, first_line = None, 0
    try:
        for number, line in enumerate(file, 1):
            parser.feed(line)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                if root is None:
                    root = element
                    if root.tag.removesuffix("Set") not in RECORDS:
                        raise Malformed(number, f"not MeSH's XML: its root is <{root.tag}>.")
                if element.tag in RECORDS and event == "start":
                    first_line = number
                elif element.tag in RECORDS:
                    yield first_line, element
                    root.clear()
        parser.close()
    except ParseError as error:
        cause = ErrorString(error.code)
        if cause == errors.XML_ERROR_NO_ELEMENTS:
            cause = "the file ends too early"
        message = f"not well-formed XML: {cause}."
        raise Malformed(error.position[0], message) from None
