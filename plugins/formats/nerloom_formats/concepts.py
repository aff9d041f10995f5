"""How files spell a mention's concepts: as named values, such as JSON's keys or BioC's infons."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from nerloom.api import Concept, Entity

Fields = dict[str, Any]

ID, NAME, SCORE = "concept", "concept_name", "concept_score"
EXACT = "concepts"
"""Lists the concepts one by one, where the flat values would read back as something else."""
SPELLING = "concept"
"""In an entity's `details`, this key keeps the file's own spelling where ours would differ."""
KEPT = (ID, f"details.{SPELLING}")
"""What a format with concepts `keeps`."""
KEYS = (ID, *(f"concept_{field}" for field in Concept._fields[1:]), EXACT)

_NO_ID = ("", "-", "-1")
# Corpora differ in what stands between ids, and GNormPlus adds a gene's species: `7157(Tax:9606)`.
_BETWEEN = re.compile(r"[,;]|\([Tt]ax:\d+\)|(?<=\d)\+(?=[A-Z])")
# tmVar's id of a variant has bars of its own: `p|SUB|V|600|E`.
_VARIANT = re.compile(r"[cgmnpr]?\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|")
_CONCEPT = TypeAdapter(Concept, config={"defer_build": True})
_ONE_ID = re.compile(r"\w[\w:.-]*")


def take_concepts(fields: Fields) -> tuple[tuple[Concept, ...], Fields]:
    """Remove the values that spell concepts. Returns the concepts, and an addition to `details`."""
    if fields.get(ID) is None:
        return (), {}
    given = {key: fields.pop(key) for key in KEYS if key in fields}
    concepts = _read(given)
    is_ours = given == (ours := _spelled(concepts)) or as_texts(given) == as_texts(ours)
    return concepts, {} if is_ours else {SPELLING: given}


def concept_fields(entity: Entity) -> Fields:
    """The values to write. A file's own spelling stays until the concepts change."""
    given = entity.details.get(SPELLING)
    return given if given and _read(given) == entity.concepts else _spelled(entity.concepts)


def as_texts(fields: Mapping[str, Any]) -> dict[str, str]:
    """For a format whose values are all text."""
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in fields.items()
        if value is not None
    }


def _spelled(concepts: tuple[Concept, ...]) -> Fields:
    fields = Concept.columns(concepts)
    is_plain = len(concepts) == 1 and _ONE_ID.fullmatch(concepts[0].id)
    if concepts and not is_plain and _read_flat(fields) != tuple(concepts):
        listed = (concept._asdict().items() for concept in concepts)
        fields[EXACT] = [{key: v for key, v in items if v is not None} for items in listed]
    return fields


def _read(fields: Fields) -> tuple[Concept, ...]:
    flat = _read_flat(fields)
    if listed := fields.get(EXACT):
        with suppress(ValueError, TypeError):
            listed = json.loads(listed) if isinstance(listed, str) else listed
            exact = tuple(map(_CONCEPT.validate_python, listed))
            # Someone who corrected the flat values has made the list stale.
            if _read_flat(Concept.columns(exact)) == flat:
                return exact
    return flat


def _read_flat(fields: Fields) -> tuple[Concept, ...]:
    if not isinstance(fields.get(ID), str | int | float):
        return ()
    ids = [id for id in _split(str(fields[ID])) if id not in _NO_ID]
    columns: list[list[Any]] = [ids]
    for key in KEYS[1:-1]:
        if key == SCORE:
            columns.append([number_in(fields.get(key))] * len(ids))
        else:
            text = str(fields.get(key) or "")
            parts = [text] if len(ids) == 1 else text.split("|")
            parts = parts if len(parts) == len(ids) else [""] * len(ids)
            columns.append([part or None for part in parts])
    return tuple(map(Concept, *columns))


def _split(ids: str) -> Iterator[str]:
    for part in map(str.strip, _BETWEEN.split(ids)):
        yield from [part] if _VARIANT.match(part) else map(str.strip, part.split("|"))


def number_in(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    return None
