"""Concepts as brat has them: lines such as `N1<tab>Reference T1 MESH:D006073<tab>Gout`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from nerloom.api import Entity, Target
from nerloom_formats import fields
from nerloom_formats.fields import CONCEPT, CONCEPT_NAME, CONCEPT_SCORE

# brat needs a namespace, so an id that has none is given this one.
NO_NAMESPACE = "id:"

_REFERENCE = re.compile(r"N\S*\t\S+ (T\S*) (\S+) *(?:\t(.*))?", re.S)
# A note, since brat refuses an attribute that the project has not declared.
_SCORE_NOTE = re.compile(rf"#\S*\tAnnotatorNotes (T\S*)\t({CONCEPT_SCORE}=\S+)\s*")


def with_concepts(entities: Sequence[Entity], lines: Sequence[str]) -> list[Entity]:
    """The mentions with the concepts that these lines give them."""
    concepts = _concepts(lines)
    return [replace(e, extra=e.extra | concepts.get(e.extra["brat"], {})) for e in entities]


def with_references(lines: list[str], entities: Mapping[str, Entity], target: Target) -> list[str]:
    """The lines, with new ones for each mention whose concept they do not already give."""
    known = _concepts(lines)
    # JSON lines from before mentions had concepts hold the references as lines alone.
    has_concepts = any(entity.extra.get(CONCEPT) for entity in entities.values())
    changed = {
        mention: entity.extra
        for mention, entity in entities.items()
        if has_concepts and known.get(mention, {}) != _concept_of(entity)
    }
    references, notes = _unused_ids("N", lines), _unused_ids("#", lines)
    kept = [line for line in lines if _mention_of(line) not in changed]
    for mention, extra in changed.items():
        for concept, name in _named_ids(extra):
            concept = fields.field(concept, target, " ")
            kept.append(f"{next(references)}\tReference {mention} {concept}\t{fields.flat(name)}")
        if (score := extra.get(CONCEPT_SCORE)) is not None:
            note = fields.flat(f"{CONCEPT_SCORE}={score}")
            kept.append(f"{next(notes)}\tAnnotatorNotes {mention}\t{note}")
    return kept


def _unused_ids(prefix: str, lines: Sequence[str]) -> Iterator[str]:
    taken = {line.partition("\t")[0] for line in lines}
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _mention_of(line: str) -> str | None:
    found = _REFERENCE.fullmatch(line) or _SCORE_NOTE.fullmatch(line)
    return found[1] if found else None


def _named_ids(extra: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if not extra.get(CONCEPT):
        return
    ids, whole = str(extra[CONCEPT]).split("|"), str(extra.get(CONCEPT_NAME) or "")
    names = whole.split("|")
    if len(names) != len(ids):
        names = [whole, *[""] * (len(ids) - 1)]
    for concept, name in zip(ids, names, strict=True):
        yield concept if ":" in concept else NO_NAMESPACE + concept, name


def _concept_of(entity: Entity) -> dict[str, Any]:
    keys = (CONCEPT, CONCEPT_NAME, CONCEPT_SCORE)
    return {key: entity.extra[key] for key in keys if entity.extra.get(key) is not None}


def _concepts(lines: Sequence[str]) -> dict[str, dict[str, Any]]:
    """For each mention that lines refer to, the keys of its `extra`."""
    references = defaultdict(list)
    for reference in filter(None, map(_REFERENCE.fullmatch, lines)):
        mention, concept, name = reference.groups("")
        references[mention].append((concept.removeprefix(NO_NAMESPACE), name.strip()))
    concepts: dict[str, dict[str, Any]] = {}
    for mention, pairs in references.items():
        concepts[mention] = {CONCEPT: "|".join(concept for concept, _ in pairs)}
        if any(name for _, name in pairs):
            concepts[mention][CONCEPT_NAME] = "|".join(name for _, name in pairs)
    for note in filter(None, map(_SCORE_NOTE.fullmatch, lines)):
        if note[1] in concepts and (score := fields.concept_score(note[2])) is not None:
            concepts[note[1]][CONCEPT_SCORE] = score
    return concepts
