"""What a mention stands for, and how files spell that."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

ID, NAME, SCORE = KEYS = ("concept", "concept_name", "concept_score")
"""Where an entity's `extra` holds its concepts."""


class Concept(NamedTuple):
    """An entry of a terminology."""

    id: str
    """With its namespace if it has one, as in `MESH:D003920`."""
    name: str | None = None
    """The preferred name."""
    score: float | None = None
    """The chance that it is the right one."""


def concepts_in(extra: Mapping[str, Any]) -> tuple[Concept, ...]:
    ids = [part for part in str(extra.get(ID) or "").split("|") if part not in ("", "-", "-1")]
    names = str(extra.get(NAME) or "").split("|")
    if len(names) != len(ids):
        names = [""] * len(ids)
    return tuple(Concept(id, n or None, extra.get(SCORE)) for id, n in zip(ids, names, strict=True))


def spelled(concepts: Sequence[Concept]) -> dict[str, Any]:
    scores = [concept.score for concept in concepts if concept.score is not None]
    extra: dict[str, Any] = {}
    if concepts:
        extra[ID] = "|".join(concept.id for concept in concepts)
    if any(concept.name for concept in concepts):
        extra[NAME] = "|".join(concept.name or "" for concept in concepts)
    if scores:
        extra[SCORE] = min(scores)
    return extra
