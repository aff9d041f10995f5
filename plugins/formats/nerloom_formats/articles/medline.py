"""MEDLINE text: a tag of up to four letters and a dash start each field, and indents go on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nerloom.api import Document, Format, Match, Source
from nerloom_formats.articles import ABSTRACT, TITLE, article, first_title
from nerloom_formats.passages import SECTIONS

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: (.*))?", re.S)
_LABEL = re.compile(r"(?:^|(?<=[.?!)] ))([A-Z][A-Z ,/&-]{1,60}[A-Z]): ")
_MIXED_CASE_LABEL = re.compile(r"(?:^|(?<=[.?!)] ))([A-Z][a-z]+(?:,?[ /][A-Za-z]+){0,3}): ")

Fields = dict[str, list[str]]


class Medline(Format):
    suffixes = (".nbib", ".medline")

    @classmethod
    def match(cls, source: Source) -> Match:
        is_medline = re.match(r"\s*PMID- ?[0-9]+\s+[A-Z]{2,4} {0,2}- ", source.head)
        return Match.CERTAIN if is_medline else super().match(source)

    def read(self, source: Source) -> Iterator[Document]:
        for line, fields in _records(source):
            if "PMID" in fields and fields["PMID"][0]:
                yield _document(fields, source)
            else:
                source.invalid(line, "a record starts with a line such as `PMID- 123`.")


def _records(source: Source) -> Iterator[tuple[int, Fields]]:
    """Each after its first line."""
    fields: Fields = {}
    first, last = 0, None
    for number, line in source.lines():
        # Files that were joined end to end may have a byte-order mark on any line.
        line = line.removeprefix("\ufeff").rstrip()
        if field := _FIELD.fullmatch(line):
            # A second title shows a record that has lost its PMID.
            if fields and (field[1] == "PMID" or (field[1] == "TI" and "TI" in fields)):
                yield first, fields
                fields = {}
            first = first if fields else number
            last = fields.setdefault(field[1], [])
            last.append((field[2] or "").strip())
        elif line[:1].isspace() and last:
            last[-1] = f"{last[-1]} {line.strip()}".lstrip()
        elif line:
            expected = "a field such as `AB  - text`, or an indented line"
            source.invalid(number, f"expected {expected}; got {line!r:.80}.")
    if fields:
        yield first, fields


def _document(fields: Fields, source: Source) -> Document:
    def first(*tags: str) -> str:
        return next((fields[tag][0] for tag in tags if tag in fields), "")

    others = fields.get("OAB", [])
    languages = [*fields.get("OABL", []), *["eng"] * len(others)]
    english = [text for text, code in zip(others, languages, strict=False) if code == "eng"]
    source.omit("translations of abstracts", len(others) - len(english))
    parts = [(ABSTRACT, text) for text in (*fields.get("AB", []), *english)]
    title = (TITLE, first_title(first("TI"), first("TT"), first("BTI")))
    document = article(first("PMID"), [title, *parts], first("DP"), first("JT", "TA", "BTI"))
    sections = [new for old in document.extra[SECTIONS] for new in _labelled(old, document.text)]
    return replace(document, extra=document.extra | {SECTIONS: sections})


def _labelled(section: dict[str, Any], text: str) -> list[dict[str, Any]]:
    """The parts of a structured abstract. Their labels stay in the text, as they may be prose."""
    start, end = section["start"], section["end"]
    pattern = _MIXED_CASE_LABEL if _MIXED_CASE_LABEL.match(text[start:end]) else _LABEL
    labels = list(pattern.finditer(text[start:end]))
    if section["name"] != ABSTRACT or len(labels) < 2 or labels[0].start():
        return [section]
    ends = [*(start + label.start() - 1 for label in labels[1:]), end]
    return [
        {"start": start + label.start(), "end": stop, "name": label[1], "abstract": True}
        for label, stop in zip(labels, ends, strict=True)
    ]
