"""A mention's concepts and attributes, as brat's lines.

    N1  Reference T1 MESH:D006073  Gout
    A1  negated T1
    #1  AnnotatorNotes T1  concept_score=0.9

A note holds whatever the other two kinds of line have no place for.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from nerloom.api import Concept, Entity, Target
from nerloom_formats import concepts, fields
from nerloom_formats.attributes import ATTRIBUTES, attribute_texts, from_text, take_attributes

# brat needs a namespace, so an id that has none is given this one.
NO_NAMESPACE = "id:"

_REFERENCE = re.compile(r"N\S*\t\S+ (?P<mention>T\S*) (\S+) *(?:\t(.*))?", re.S)
_CONCEPT_NOTE = re.compile(
    rf"#\S*\tAnnotatorNotes (?P<mention>T\S*)\t({'|'.join(concepts.KEYS[2:])})=(.*?)\s*"
)
_ATTRIBUTE = re.compile(r"[AM]\S*\t(\S+) (?P<mention>T\S*)(?: +(\S+))?\s*")
_ATTRIBUTE_NOTE = re.compile(rf"#\S*\tAnnotatorNotes (?P<mention>T\S*)\t{ATTRIBUTES}=(\{{.*\}})\s*")
_WORD = re.compile(r"\S+")


def with_details(entities: Sequence[Entity], lines: Sequence[str]) -> list[Entity]:
    """The mentions with the concepts and attributes that these lines give them."""
    linked, qualified = _concepts(lines), _attributes(lines)
    names = (entity.details.get("brat", "") for entity in entities)
    return [
        replace(entity, concepts=linked.get(name, ()), attributes=qualified[name])
        for entity, name in zip(entities, names, strict=True)
    ]


def updated(lines: Sequence[str], entities: Mapping[str, Entity], target: Target) -> list[str]:
    """The lines, with new ones in place of those that no longer say what a mention has."""
    linked, qualified = _concepts(lines), _attributes(lines)
    relinked = {name: e for name, e in entities.items() if linked.get(name, ()) != e.concepts}
    requalified = {name: e for name, e in entities.items() if qualified[name] != e.attributes}
    kept = [
        line
        for line in lines
        if _mention_of(line, _REFERENCE, _CONCEPT_NOTE) not in relinked
        and _mention_of(line, _ATTRIBUTE, _ATTRIBUTE_NOTE) not in requalified
    ]
    new = [line for name, e in relinked.items() for line in _concept_lines(name, e, target)]
    new += [line for name, e in requalified.items() for line in _attribute_lines(name, e)]
    ids = {kind: _unused_ids(kind, lines) for kind in "NA#"}
    return kept + [f"{next(ids[kind])}\t{rest}" for kind, rest in new]


def _unused_ids(prefix: str, lines: Sequence[str]) -> Iterator[str]:
    taken = {line.partition("\t")[0] for line in lines}
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _mention_of(line: str, first: re.Pattern[str], second: re.Pattern[str]) -> str | None:
    found = first.fullmatch(line) or second.fullmatch(line)
    return found["mention"] if found else None


def _concept_lines(mention: str, entity: Entity, target: Target) -> Iterator[tuple[str, str]]:
    for concept in entity.concepts:
        id = fields.field(concept.id, target, " ")
        id = id if ":" in id and not id.startswith(NO_NAMESPACE) else NO_NAMESPACE + id
        yield "N", f"Reference {mention} {id}\t{fields.flat(concept.name or '')}"
    for key, text in concepts.as_texts(
        concepts.concept_fields(replace(entity, details={}))
    ).items():
        if key not in (concepts.ID, concepts.NAME):
            yield "#", f"AnnotatorNotes {mention}\t{key}={fields.flat(text)}"


def _attribute_lines(mention: str, entity: Entity) -> Iterator[tuple[str, str]]:
    texts = attribute_texts(entity.attributes, lambda *words: all(map(_WORD.fullmatch, words)))
    for name, text in texts.items():
        if name == ATTRIBUTES:
            yield "#", f"AnnotatorNotes {mention}\t{ATTRIBUTES}={text}"
        else:
            yield "A", f"{name} {mention}" if text == "true" else f"{name} {mention} {text}"


def _groups(pattern: re.Pattern[str], lines: Iterable[str]) -> Iterator[tuple[str, ...]]:
    return (found.groups("") for found in map(pattern.fullmatch, lines) if found)


def _concepts(lines: Sequence[str]) -> dict[str, tuple[Concept, ...]]:
    references = defaultdict(list)
    for mention, id, name in _groups(_REFERENCE, lines):
        references[mention].append(Concept(id.removeprefix(NO_NAMESPACE), name.strip() or None))
    named = {mention: Concept.columns(listed) for mention, listed in references.items()}
    for mention, key, text in _groups(_CONCEPT_NOTE, lines):
        named.get(mention, {})[key] = text
    return {mention: concepts.take_concepts(values)[0] for mention, values in named.items()}


def _attributes(lines: Sequence[str]) -> defaultdict[str, dict[str, Any]]:
    attributes = defaultdict[str, dict[str, Any]](dict)
    for name, mention, text in _groups(_ATTRIBUTE, lines):
        attributes[mention][name] = from_text(text or "true")
    for mention, text in _groups(_ATTRIBUTE_NOTE, lines):
        attributes[mention] |= take_attributes({ATTRIBUTES: text})
    return attributes
