"""PubTator. A document's text is its title, a space, and its abstract."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Entity, Format, Match, Source, Target
from nerloom_formats import fields
from nerloom_formats.fields import CONCEPT

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.S)
_NUMBER = re.compile(r"-?[0-9]{1,12}")

Line = tuple[int, str]


class PubTator(Format):
    suffixes = (".pubtator",)

    @classmethod
    def match(cls, source: Source) -> Match:
        titled = re.search(r"(?:^|[\r\n])[^\s|{<]+\|t\|", source.head)
        return Match.CERTAIN if titled else super().match(source)

    def keeps(self, key: str) -> bool:
        return key in ("pubtator", CONCEPT)

    def read(self, source: Source) -> Iterator[Document]:
        lines: list[Line] = []
        for number, line in source.lines():
            # Files that were joined end to end may have a byte-order mark on any line.
            line = line.removeprefix("\ufeff")
            if (passage := _PASSAGE.fullmatch(line)) and passage[2] == "t":
                yield from _document(lines, source)
                lines = []
            if line.strip():
                lines.append((number, line.rstrip("\t")))
        yield from _document(lines, source)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            name, kept = fields.field(document.id, target, "|"), document.extra.get("pubtator", {})
            title, abstract = _passages(document, target)
            lines = [f"{name}|t|{title}", f"{name}|a|{abstract}"]
            for entity in document.entities:
                target.losses["gaps in discontinuous mentions"] += bool(entity.fragments)
                text = document.text[entity.start : entity.end] if entity.fragments else entity.text
                cells = [entity.extra.get(CONCEPT, ""), *entity.extra.get("pubtator", ())]
                cells = [text, fields.field(entity.label, target), *(cells if any(cells) else ())]
                cells = [name, entity.start, entity.end, *cells]
                lines.append("\t".join(fields.flat(str(cell)) for cell in cells))
            lines += ["\t".join([name, *cells]) for cells in kept.get("relations", ())]
            target.stream.write("\n".join(lines) + "\n\n")


def _document(lines: list[Line], source: Source) -> Iterator[Document]:
    if not lines:
        return
    (number, line), *rest = lines
    if not (title := _PASSAGE.fullmatch(line)) or title[2] != "t":
        source.invalid(number, f"a document starts with a line ID|t|TITLE; got {line!r:.80}.")
        return
    name, text = title[1], title[3]
    kept: dict[str, Any] = {}
    prefix = f"{name}|a|"
    if rest and rest[0][1].startswith(prefix) and (abstract := rest.pop(0)[1][len(prefix) :]):
        kept["title_end"] = len(text)
        text += f" {abstract}"
    entities = []
    for number, line in rest:
        owner, *cells = line.split("\t")
        numbers = [int(cell) for cell in cells[:2] if _NUMBER.fullmatch(cell.strip())]
        if owner.strip() != name or len(cells) < 2:
            expected = f"a mention or relation of the document {name!r}, with tabs between columns"
            source.invalid(number, f"expected {expected}; got {line!r:.80}.")
        elif len(numbers) == 2 and 0 <= numbers[0] < numbers[1] and len(cells) > 3 and cells[3]:
            entities.append(
                source.verified(_entity(numbers[0], numbers[1], cells[2:]), text, number)
            )
        elif _is_relation(cells, text):
            kept.setdefault("relations", []).append(cells)
        else:
            expected = "an id, a start, a later end, the mention and its type"
            source.invalid(number, f"expected {expected}; got {line!r:.80}.")
    yield Document(name, text, entities, extra={"pubtator": kept} if kept else {})


def _is_relation(cells: list[str], text: str) -> bool:
    """A relation names its type where a mention has its start, and never quotes the text."""
    quotes = len(cells) > 3 and cells[1].strip().isdecimal() and cells[2] in text
    return cells[0][:1].isalpha() and not (quotes and not cells[2].isdecimal())


def _entity(start: int, end: int, cells: list[str]) -> Entity:
    text, label, *more = cells
    extra = {CONCEPT: more[0] if more else None, "pubtator": more[1:]}
    extra = {key: value for key, value in extra.items() if value}
    return Entity(start, end, label.strip(" "), text=text, extra=extra)


def _passages(document: Document, target: Target) -> tuple[str, str]:
    """A text from another format has its first line as the title."""
    text = fields.flat(document.text)
    end = document.extra.get("pubtator", {}).get("title_end", document.text.find("\n"))
    if not (0 <= end < len(text) - 1 and text[end] == " "):
        end = len(text)
    title, abstract = text[:end], text[end + 1 :]
    changed = title + abstract != document.text[:end] + document.text[end + 1 :]
    target.losses["documents' tabs and line ends"] += changed
    return title, abstract
