"""What a system got wrong, by kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.scoring.concepts import ids_of, spellings
from nerloom.scoring.scores import counted

KINDS = ("Misses", "Spurious finds", "Wrong boundaries", "Wrong labels", "Wrong ids", "Missing ids")
MISS, SPURIOUS, BOUNDARY, LABEL, WRONG_ID, MISSING_ID = KINDS


class Mistake(NamedTuple):
    kind: str
    document: Document
    gold: list[Entity]
    """One mention, or none."""
    found: list[Entity]


def mistakes(
    gold: Sequence[Document], predicted: Sequence[Document], strict: bool
) -> Iterator[Mistake]:
    """One for each gold mention not found exactly, and one for each find that touches none."""
    for document, tagged in zip(gold, predicted, strict=True):
        wanted, found = (
            {(entity.ranges, entity.label): entity for entity in counted(side, strict)}
            for side in (document, tagged)
        )
        wrong = [entity for key, entity in found.items() if key not in wanted]
        covering = defaultdict(set)
        for index, entity in enumerate(wrong):
            for place in _places(entity, document):
                covering[place].add(index)
        unclaimed = set(range(len(wrong)))
        for entity in (entity for key, entity in wanted.items() if key not in found):
            near = sorted(
                {index for place in _places(entity, document) for index in covering[place]}
            )
            same = [index for index in near if wrong[index].ranges == entity.ranges]
            unclaimed -= set(same or near)
            kind = LABEL if same else BOUNDARY if near else MISS
            yield Mistake(kind, document, [entity], [wrong[index] for index in same or near])
        yield from (Mistake(SPURIOUS, document, [], [wrong[index]]) for index in sorted(unclaimed))


def wrong_ids(gold: Sequence[Document], predicted: Sequence[Document]) -> Iterator[Mistake]:
    """One for each gold mention with ids that was found, and given others or none.

    A label that the system never gives an id is left out.
    """
    known = spellings(gold)
    linked = {e.label for document in predicted for e in document.entities if e.concepts}
    for document, tagged in zip(gold, predicted, strict=True):
        found = {(e.ranges, e.label): e for e in tagged.entities if e.label in linked}
        for entity in document.entities:
            twin = found.get((entity.ranges, entity.label))
            if twin and entity.concepts and ids_of(twin, known) != ids_of(entity, known):
                yield Mistake(WRONG_ID if twin.concepts else MISSING_ID, document, [entity], [twin])


def _places(entity: Entity, document: Document) -> Iterator[int]:
    for start, end in entity.ranges:
        yield from range(start, min(end, len(document.text)))
