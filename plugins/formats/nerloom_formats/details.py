"""How a JSON record stores the `details` that other formats' readers keep for their writers."""

from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from nerloom.api import Document, Entity
from nerloom_formats import brat_details

DETAILS = "format_details"

Record = dict[str, Any]

_closed = with_config(ConfigDict(extra="forbid"))


@_closed
class _PubTator(TypedDict, total=False):
    title_end: int
    relations: list[list[str]]
    no_mentions: bool


@_closed
class _Conll(TypedDict, total=False):
    comments: list[tuple[int, str]]
    marker: str
    rows: list[list[list[str]]]
    word: int
    tag: int


@with_config(ConfigDict(extra="ignore"))
class _BioCDocument(TypedDict):
    passages: list[dict[str, Any]]
    mentions: list[Any]


@_closed
class _BioC(TypedDict):
    collection: dict[str, Any]
    document: _BioCDocument


class _BioCAnnotation(TypedDict):
    infons: dict[str, Any]


_BratLines = list[Annotated[str, Field(pattern=r"^\S+\t")]]


@_closed
class _Brat(TypedDict):
    lines: _BratLines


_SHAPES: dict[tuple[type, str], Any] = {
    (Document, "bioc"): _BioC,
    (Document, "brat"): _Brat | _BratLines,  # the latter up to 0.1
    (Document, "conll"): _Conll,
    (Document, "conllu"): list[list[list[str]]],
    (Document, "pubtator"): _PubTator,
    (Entity, "bioc"): _BioCAnnotation,
    (Entity, "brat"): Annotated[str, Field(pattern=r"^T\S*$")],
    (Entity, "concept"): Record,
    (Entity, "pubtator"): list[str],
}


def take_details(record: Record, owner: type) -> Record:
    """Remove and return the details of a document or a mention. Other values stay the user's."""
    if DETAILS not in record:
        # Up to 0.1 they stood among the user's keys, so only their shape tells them apart.
        names = [name for name in record if (owner, name) in _SHAPES and record[name]]
        return {name: record.pop(name) for name in names if _fits(owner, name, record[name])}
    stored = record[DETAILS]
    if isinstance(stored, dict) and all(_fits(owner, *item) for item in stored.items()):
        return record.pop(DETAILS)
    return {}


def upgrade(document: Document) -> Document:
    """Up to 0.1, what brat's lines say of a mention was stored only as those lines."""
    if not isinstance(lines := document.details.get("brat"), list):
        return document
    stored = document.entities
    has_concepts = any(entity.concepts for entity in stored)
    entities = [
        replace(
            old,
            concepts=old.concepts if has_concepts else read.concepts,
            attributes={**read.attributes, **old.attributes},
        )
        for old, read in zip(stored, brat_details.with_details(stored, lines), strict=True)
    ]
    details = document.details | {"brat": {"lines": lines}}
    return replace(document, entities=entities, details=details)


def _fits(owner: type, name: str, value: Any) -> bool:
    """A writer relies on the shape of its details. Those of another plugin may have any."""
    try:
        if (owner, name) in _SHAPES:
            _adapter(owner, name).validate_python(value)
    except ValidationError:
        return False
    return True


@cache
def _adapter(owner: type, key: str) -> TypeAdapter[Any]:
    return TypeAdapter(_SHAPES[owner, key])
