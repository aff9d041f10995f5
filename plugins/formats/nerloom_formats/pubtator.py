"""PubTator. A document's text is its title, a space, and its abstract."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Entity, Format, Match, Source, Target
from nerloom_formats import concepts, fields
from nerloom_formats.attributes import ATTRIBUTES, take_attributes

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.S)
# Prose has `|t|` too, as in `Pr>|t|`. So it must follow a bare id, or one that comes again.
_TITLED = re.compile(
    r"\A\s*[\w.:-]+\|t\||(?:\A|[\r\n])(?:[0-9]+\|t\||([^|\t\r\n]+)\|t\|.*\s+\1(?:\|a\||\t))"
)
_NUMBER = re.compile(r"-?[0-9]{1,12}")

Line = tuple[int, str]


class PubTator(Format):
    suffixes = (".pubtator",)

    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.CERTAIN if _TITLED.search(source.head) else super().match(source)

    def keeps(self, key: str) -> bool:
        return key in ("details.pubtator", *concepts.KEPT, ATTRIBUTES)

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
            name = fields.field(document.id, target, "|")
            title, abstract = _passages(document, target)
            lines = [f"{name}|t|{title}", f"{name}|a|{abstract}"]
            for entity in document.entities:
                target.losses["gaps in discontinuous mentions"] += bool(entity.fragments)
                text = document.text[entity.start : entity.end] if entity.fragments else entity.text
                cells = _last_columns(entity)
                cells = [text, fields.field(entity.label, target), *(cells if any(cells) else ())]
                cells = [name, str(entity.start), str(entity.end), *cells]
                lines.append("\t".join(map(fields.flat, cells)))
            lines += ["\t".join([name, *cells]) for cells in _relations(document, target)]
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
    if "relations" in kept and not entities:
        kept["no_mentions"] = True
    yield Document(name, text, entities, details={"pubtator": kept} if kept else {})


def _is_relation(cells: list[str], text: str) -> bool:
    """A relation names its type where a mention has its start, and never quotes the text."""
    quotes = len(cells) > 3 and cells[1].strip().isdecimal() and cells[2] in text
    return cells[0][:1].isalpha() and not (quotes and not cells[2].isdecimal())


def _entity(start: int, end: int, cells: list[str]) -> Entity:
    text, label, *more = cells
    named = {concepts.ID: more[0]} if more and more[0] else {}
    others = []
    for cell in more[1:]:
        key, equals, value = cell.partition("=")
        if equals and key in (*concepts.KEYS[1:], ATTRIBUTES):
            named[key] = value.strip()
        else:
            others.append(cell)
    (linked, details), attributes = concepts.take_concepts(named), take_attributes(named)
    if others := others + _named_columns(named):
        details["pubtator"] = others
    label = label.strip(" ")
    return Entity(
        start, end, label, text=text, concepts=linked, attributes=attributes, details=details
    )


def _last_columns(entity: Entity) -> list[str]:
    attributes = {ATTRIBUTES: dict(entity.attributes) or None}
    named = concepts.as_texts(concepts.concept_fields(entity) | attributes)
    return [named.pop(concepts.ID, ""), *entity.details.get("pubtator", ()), *_named_columns(named)]


def _named_columns(named: dict[str, str]) -> list[str]:
    """Corpora use the columns after the id for their own ends, so ours say what they are."""
    return [f"{key}={value}" for key, value in named.items()]


def _relations(document: Document, target: Target) -> list[list[str]]:
    """None once a model's mentions, which have scores, have replaced those that they spoke of."""
    kept = document.details.get("pubtator", {})
    relations: list[list[str]] = kept.get("relations", [])
    emptied = not document.entities and not kept.get("no_mentions")
    if emptied or any(entity.score is not None for entity in document.entities):
        target.losses["relations of mentions that are gone"] += len(relations)
        return []
    return relations


def _passages(document: Document, target: Target) -> tuple[str, str]:
    """A text from another format has its first line as the title."""
    text = fields.flat(document.text)
    gap = re.search(r"\n+", document.text)
    end = document.details.get("pubtator", {}).get("title_end", gap.end() - 1 if gap else -1)
    if not (0 <= end < len(text) - 1 and text[end] == " "):
        end = len(text)
    title, abstract = text[:end], text[end + 1 :]
    changed = title + abstract != document.text[:end] + document.text[end + 1 :]
    target.losses["documents' tabs and line ends"] += changed
    return title, abstract
