"""The shapes that a mention has in JSON, and finding mentions among a record's keys."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from nerloom.api import Entity, Offsets
from nerloom_formats import concepts
from nerloom_formats.attributes import ATTRIBUTES, take_attributes
from nerloom_formats.details import DETAILS, take_details
from nerloom_formats.tagged import PREFIXED

SPAN_KEYS = ("entities", "entity_mentions", "spans", "label", "labels")
# Records keep much else under these, so they count only where they hold spans.
LOOSE_SPAN_KEYS = ("annotations", "ner", "ents", "mentions")

_PLACE = re.compile("start|begin|offset|span", re.I)
_KIND = re.compile("label|type|tag|class|categor|entity", re.I)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Mention(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    start: int = Field(ge=0, validation_alias=AliasChoices("start", "start_offset", "start_char"))
    end: int = Field(validation_alias=AliasChoices("end", "end_offset", "end_char"))
    label: str = Field(min_length=1, validation_alias=AliasChoices("label", "type", "entity_type"))
    text: Any = None
    score: float | None = None
    fragments: tuple[Offsets, ...] = ()
    well_formed: bool = True

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if not all(0 <= start < end for start, end in [(self.start, self.end), *self.fragments]):
            raise ValueError("a mention must end after it starts")
        return self

    def entity(self, start: int, end: int) -> Entity:
        others = dict(self.model_extra or {})
        linked, spelling = concepts.take_concepts(others)
        attributes, details = take_attributes(others), take_details(others, Entity)
        return Entity(
            start,
            end,
            self.label,
            text=self.text if isinstance(self.text, str) else "",
            score=self.score,
            fragments=self.fragments,
            concepts=linked,
            attributes=attributes,
            well_formed=self.well_formed,
            extra=others,
            details=details | spelling,
        )


def as_objects(spans: list[Any], ends_inclusive: bool) -> Iterator[Any]:
    """Triples become objects, and Label Studio's regions one object for each of their labels."""
    for span in spans:
        match span:
            case [start, int(end), label] if ends_inclusive:
                yield {"start": start, "end": end + 1, "label": label}
            case [start, end, label]:
                yield {"start": start, "end": end, "label": label}
            case {"labels": [_, *_] as labels, **rest} if "label" not in rest:
                # It may show a line end in a region's text as an escape, so that is not checked.
                if "\\n" in str(rest.get("text")):
                    del rest["text"]
                yield from (rest | {"label": label} for label in labels)
            case _:
                yield span


def holds_spans(value: Any) -> bool:
    """Whether this is a list of mentions, in a shape that is read or not."""
    match value:
        case [[int(), int(), str(), *_], *_] | [[str(), int(), int(), *_], *_]:
            return True
        case [dict(first), *_]:
            return any(map(_PLACE.search, first)) and any(map(_KIND.search, first))
    return False


def holds_regions(value: Any) -> bool:
    """Label Studio puts these under whatever name the project gave its labels."""
    match value:
        case [{"start": _, "end": _, "labels": list()}, *_]:
            return True
    return False


def holds_annotations(value: Any) -> bool:
    """Whether this has spans or tags in it, at any depth."""
    if isinstance(value, dict):
        return any(map(holds_annotations, value.values()))
    if not isinstance(value, list) or not value:
        return False
    if all(isinstance(item, str) and PREFIXED.fullmatch(item) for item in value):
        return any(item.startswith(("B-", "I-")) for item in value)
    return holds_spans(value) or holds_annotations(value[0])


class Utf16:
    """Between offsets in characters and in UTF-16 code units, where an emoji counts two."""

    def __init__(self, text: str) -> None:
        self.wide = [found.start() for found in _ASTRAL.finditer(text)]
        self._in_units = [place + before for before, place in enumerate(self.wide)]

    def units(self, characters: int) -> int:
        return characters + bisect_left(self.wide, characters)

    def characters(self, units: int) -> int:
        return units - bisect_left(self._in_units, units)


def entity_record(entity: Entity) -> dict[str, Any]:
    record: dict[str, Any] = {
        "start": entity.start,
        "end": entity.end,
        "label": entity.label,
        "text": entity.text,
        "score": entity.score,
    }
    if entity.fragments:
        record["fragments"] = entity.fragments
    if not entity.well_formed:
        record["well_formed"] = False
    record |= concepts.concept_fields(entity)
    if entity.attributes:
        record[ATTRIBUTES] = dict(entity.attributes)
    # The concepts are in their file's spelling already.
    if details := {name: v for name, v in entity.details.items() if name != concepts.SPELLING}:
        record[DETAILS] = details
    return with_own_keys(record, entity.extra)


def with_own_keys(record: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Ours first. A user's key that we need too gets " (given)" after it."""
    for key, value in extra.items():
        record[f"{key} (given)" if key in record else key] = value
    return record
