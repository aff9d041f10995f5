"""What a mention stands for, and how files spell that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

ID, NAME, SCORE = KEYS = ("concept", "concept_name", "concept_score")
"""Where an entity's `extra` holds its concepts."""
# Corpora differ in what stands between ids, and GNormPlus adds a gene's species: `7157(Tax:9606)`.
_BETWEEN = re.compile(r"[,;]|\([Tt]ax:\d+\)|(?<=\d)\+(?=[A-Z])")
# tmVar's id of a variant has bars of its own: `p|SUB|V|600|E`.
_VARIANT = re.compile(r"[cgmnpr]?\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|")


class Concept(NamedTuple):
    """An entry of a terminology."""

    id: str
    """With its namespace if it has one, as in `MESH:D003920`."""
    name: str | None = None
    """The preferred name."""
    score: float | None = None
    """The chance that it is the right one."""


def concepts_in(extra: Mapping[str, Any]) -> tuple[Concept, ...]:
    ids = [id for id in _split(str(extra.get(ID) or "")) if id not in ("", "-", "-1")]
    names = str(extra.get(NAME) or "").split("|")
    if len(names) != len(ids):
        names = [""] * len(ids)
    return tuple(Concept(id, n or None, extra.get(SCORE)) for id, n in zip(ids, names, strict=True))


def spelled(concepts: Sequence[Concept]) -> dict[str, Any]:
    scores = [concept.score for concept in concepts if concept.score is not None]
    extra: dict[str, Any] = {}
    if concepts:
        between = ";" if any(_VARIANT.match(concept.id) for concept in concepts) else "|"
        extra[ID] = between.join(concept.id for concept in concepts)
    if any(concept.name for concept in concepts):
        extra[NAME] = "|".join((concept.name or "").replace("|", "/") for concept in concepts)
    if scores:
        extra[SCORE] = min(scores)
    return extra


def _split(ids: str) -> Iterator[str]:
    for part in map(str.strip, _BETWEEN.split(ids)):
        yield from [part] if _VARIANT.match(part) else map(str.strip, part.split("|"))
