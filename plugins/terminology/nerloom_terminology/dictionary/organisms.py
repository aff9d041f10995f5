"""Whether a gene is another organism's, so that its human id is only that of an ortholog."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from nerloom.api import Entity
from nerloom_terminology.dictionary.learning import GENES

TAXA = "NCBITaxon:"
HUMAN = f"{TAXA}9606"
NOTE = " (human ortholog)"
# In "mouse Trp53" and "mouse wild-type Trp53", the species speaks for the gene.
NEAR = 12


def with_orthologs_noted(entities: Sequence[Entity]) -> Iterator[Entity]:
    """A gene is of the species just before it; or else human, unless only others are named."""
    species = sorted(
        (entity.end, concept.id)
        for entity in entities
        for concept in entity.concepts
        if concept.id.startswith(TAXA)
    )
    only_others = bool(species) and all(id != HUMAN for _, id in species)
    for entity in entities:
        before = bisect_right(species, entity.start, key=lambda found: found[0]) - 1
        is_named = before >= 0 and entity.start - species[before][0] <= NEAR
        is_other = species[before][1] != HUMAN if is_named else only_others
        if is_other and any(concept.id.startswith(f"{GENES}:") for concept in entity.concepts):
            yield entity.linked_to([c._replace(name=f"{c.name}{NOTE}") for c in entity.concepts])
        else:
            yield entity
