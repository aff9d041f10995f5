"""Between documents and BioC's records, which its XML and its JSON both come down to.

A document's text is its passages, with line ends in the gaps that their offsets leave. Offsets
count characters, from the start of the first passage, whatever the file's counted.
"""

import copy
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from nerloom.api import UNTYPED, Concept, Document, Entity, Source, Target, sections_of
from nerloom_formats import concepts
from nerloom_formats.attributes import (
    ATTRIBUTES,
    attribute_texts,
    from_text,
    is_attribute,
    take_attributes,
)
from nerloom_formats.bioc_offsets import holders_of, in_characters, is_folded, parts_of
from nerloom_formats.passages import SECTIONS

Record = dict[str, Any]

LINE = "#line"
"""The key under which a reader notes where a record stands in its file."""
ARTICLE_INFONS = ("year", "journal")
KEPT = ("details.bioc", "score", *concepts.KEPT, ATTRIBUTES, SECTIONS, *ARTICLE_INFONS)
MAX_GAP = 1000

_ID_INFON = re.compile(
    r"identifiers?|(mesh|omim|umls|cui|concept|tmvar|dbsnp|cellosaurus|entrez[ _-]?gene"
    r"|ncbi[ _-]?(gene|taxon|taxonomy))([ _-]?(id|identifier|cui)s?)?",
    re.I,
)
# PubTator3 says more of a mention's id in these.
_ABOUT_THE_ID = (
    "valid", "normalized", "normalized_id", "database", "biotype", "accession", "ncbi_homologene",
)  # fmt: skip
_NOT_ATTRIBUTES = (
    "type", "score", "name", "annotator", "updated_at", ATTRIBUTES, *concepts.KEYS, *_ABOUT_THE_ID,
)  # fmt: skip


class _Node(BaseModel):
    model_config = ConfigDict(extra="allow")

    infons: dict[str, Any] = {}


class _Location(BaseModel):
    offset: NonNegativeInt
    length: NonNegativeInt


class _Annotation(_Node):
    text: str | None = None
    locations: list[_Location] = []


class _Relation(_Node):
    nodes: list[dict[str, Any]] = []


class _Holder(_Node):
    annotations: list[_Annotation] = []
    relations: list[_Relation] = []


class _Sentence(_Holder):
    offset: NonNegativeInt
    text: str | None = None


class _Passage(_Sentence):
    sentences: list[_Sentence] = []


class _Document(_Holder):
    id: str | int
    passages: list[_Passage]


def to_document(record: Any, collection: Record, source: Source, line: int) -> Document:
    """Raises ValueError for a malformed record."""

    def warn(annotation: Record) -> None:
        message = f"the mention {annotation['text']!r} does not match its offsets as characters"
        source.warn(annotation.get(LINE, line), f"{message}; they were read as bytes.")

    frame = in_characters(_Document.model_validate(record).model_dump(exclude_unset=True), warn)
    pieces, size, reach = [], 0, None
    for part in parts_of(frame):
        gap = part["offset"] - (part["offset"] if reach is None else reach)
        gap = min(gap, MAX_GAP) if gap >= 0 else 1
        # A passage may hold its text twice: whole, and sentence by sentence.
        text = part.pop("text", None) or ""
        part["range"] = [size + gap, size + gap + len(text)]
        pieces += ["\n" * gap, text]
        size, reach = part["range"][1], part["offset"] + len(text)
        for sentence in part.get("sentences", ()) if text else ():
            start = part["range"][0] + sentence["offset"] - part["offset"]
            sentence["range"] = [start, start + len(sentence.pop("text", None) or "")]
    whole, entities = "".join(pieces), []
    for holder in holders_of(frame):
        annotations, holder["annotations"] = holder.get("annotations", []), []
        for annotation in annotations:
            at = annotation.pop(LINE, line)
            if any(location["length"] for location in annotation.get("locations", ())):
                entity = _entity(annotation, holder, frame)
                if entity.start < 0:
                    raise ValueError(f"the mention {entity.text!r} lies before the first passage")
                if is_folded(entity.text, found := entity.covered(whole)):
                    entity = replace(entity, text=found)
                entities.append(source.verified(entity, whole, at))
            else:  # it speaks of the whole passage or document
                holder["annotations"].append(annotation)
    frame["mentions"] = [entity.details["bioc"].get("id") for entity in entities]
    kept = {"collection": collection, "document": frame}
    return Document(str(frame.pop("id")), whole, entities, details={"bioc": kept})


def to_record(document: Document, target: Target) -> Record:
    frame = copy.deepcopy(document.details.get("bioc", {}).get("document")) or _new_frame(document)
    original = set(map(str, frame.pop("mentions", ())))
    gone = original - {str(e.details.get("bioc", {}).get("id")) for e in document.entities}
    fresh = (name for number in count() if (name := str(number)) not in original)
    homes = sorted(holders_of(frame)[:-1], key=lambda part: part["range"][0])
    starts = [home["range"][0] for home in homes]
    for entity in document.entities:
        place = bisect_right(starts, entity.start) - 1
        annotation = _annotation(entity, _shift(homes[max(place, 0)]) if homes else 0, fresh)
        on_document = annotation.pop("on_document", False) or place < 0
        (frame if on_document else homes[place])["annotations"].append(annotation)
    for holder in holders_of(frame):
        relations = holder.get("relations", [])
        holder["relations"] = [
            relation
            for relation in relations
            if gone.isdisjoint(str(node.get("refid")) for node in relation.get("nodes", ()))
        ]
        lost = len(relations) - len(holder["relations"])
        target.losses["relations of mentions that are gone"] += lost
        if holder is not frame:
            holder["text"] = document.text[slice(*holder.pop("range"))]
    about = {key: str(value) for key in ARTICLE_INFONS if (value := document.extra.get(key))}
    return {"id": document.id, "infons": {}, **frame} | {"infons": about | frame.get("infons", {})}


def collection_of(document: Document | None) -> Record:
    kept = document.details.get("bioc", {}).get("collection", {}) if document else {}
    return {"source": "", "date": "", "key": "", "infons": {}} | kept


def _shift(part: Record) -> int:
    """From the file's offsets to the document's."""
    return int(part["range"][0] - part["offset"])


def _entity(annotation: Record, holder: Record, frame: Record) -> Entity:
    locations, infons = annotation.pop("locations"), annotation.setdefault("infons", {})
    if holder is frame:
        annotation["on_document"] = True
        before = [
            part for part in holders_of(frame)[:-1] if part["offset"] <= locations[0]["offset"]
        ]
        holder = before[-1] if before else {"offset": 0, "range": [0]}
    starts = [(place["offset"] + _shift(holder), place["length"]) for place in locations]
    ranges = tuple((start, start + length) for start, length in starts if length)
    linked, spelling = _take_concepts(annotation)
    return Entity(
        min(start for start, _ in ranges),
        max(end for _, end in ranges),
        str(infons.pop("type", None) or UNTYPED),
        text=annotation.pop("text", None) or "",
        score=_take_score(infons),
        fragments=ranges if len(ranges) > 1 else (),
        concepts=linked,
        attributes=_take_attributes(infons),
        details={"bioc": annotation} | spelling,
    )


def _take_score(infons: Record) -> float | None:
    if (score := concepts.number_in(infons.get("score"))) is not None:
        del infons["score"]
    return score


def _take_concepts(annotation: Record) -> tuple[tuple[Concept, ...], Record]:
    infons = annotation["infons"]
    keys = [k for k, v in infons.items() if _ID_INFON.fullmatch(k) and isinstance(v, str | int)]
    if not keys:
        return (), {}
    key = min(keys, key=lambda key: (infons[key] == "", key.lower() != "identifier"))
    annotation["concept_infon"], infons[concepts.ID] = key, infons.pop(key)
    if isinstance(infons.get("name"), str):  # where PubTator3 has the preferred name
        infons[concepts.NAME] = infons.pop("name")
    linked, spelling = concepts.take_concepts(infons)
    if any(map(_is_about_the_id, infons)):
        annotation["ids"] = [concept.id for concept in linked]
    return linked, spelling


def _is_about_the_id(infon: str) -> bool:
    return infon in _ABOUT_THE_ID or bool(_ID_INFON.fullmatch(infon))


def _take_attributes(infons: Record) -> Record:
    names = [name for name, value in infons.items() if _is_free(name) and is_attribute(value)]
    return {name: from_text(str(infons.pop(name))) for name in names} | take_attributes(infons)


def _is_free(infon: str) -> bool:
    return infon not in _NOT_ATTRIBUTES and not _ID_INFON.fullmatch(infon)


def _annotation(entity: Entity, shift: int, fresh: Iterator[str]) -> Record:
    annotation = copy.deepcopy(entity.details.get("bioc")) or {"id": next(fresh), "infons": {}}
    ids = [concept.id for concept in entity.concepts]
    if annotation.pop("ids", ids) != ids:  # it was linked anew
        given = annotation["infons"].items()
        annotation["infons"] = {key: value for key, value in given if not _is_about_the_id(key)}
    renamed = {concepts.ID: annotation.pop("concept_infon", "identifier"), concepts.NAME: "name"}
    linked = {renamed.get(key, key): v for key, v in concepts.concept_fields(entity).items()}
    infons = concepts.as_texts({"type": entity.label, **linked, "score": entity.score})
    infons |= attribute_texts(entity.attributes, lambda name, _: _is_free(name))
    locations = [{"offset": start - shift, "length": end - start} for start, end in entity.ranges]
    infons = infons | annotation["infons"] | infons
    return annotation | {"infons": infons, "text": entity.text, "locations": locations}


def _new_frame(document: Document) -> Record:
    text, sections = document.text, sections_of(document)
    parts: list[tuple[Record, int, int]] = [({"type": s.name}, s.start, s.end) for s in sections]
    # A heading such as "Animals" does not show its type, which then needs an infon of its own.
    names_alone = [{"start": s.start, "end": s.end, "name": s.name} for s in sections]
    guesses = sections_of(Document("", text, extra={SECTIONS: names_alone}))
    for (infons, _, _), section, guess in zip(parts, sections, guesses, strict=True):
        if section.type != guess.type:
            infons["section_type"] = section.type
        if section.in_abstract and section.type != "abstract":
            infons["in_abstract"] = "true"
    edges = [0, *(edge for s in sections for edge in (s.start, s.end)), len(text)]
    outside = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if not sections or edges[1] or edges != sorted(edges) or outside.strip():
        parts = [({}, 0, len(text))]
    passages = [
        {"infons": infons, "offset": start, "range": [start, end], "annotations": []}
        for infons, start, end in parts
    ]
    return {"passages": [passage | {"sentences": []} for passage in passages], "annotations": []}
