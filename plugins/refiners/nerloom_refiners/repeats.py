"""A name that a document uses twice means the same both times."""

from nerloom.api import Document, Entity, Refiner
from nerloom_refiners.matching import Names, with_added


class Repeats(Refiner):
    def refine(self, document: Document) -> Document:
        sure = [e for e in document.entities if _score(e) >= self.options.min_score]
        names = Names(entity.text for entity in sure)
        surest = {names.key(entity.text): entity for entity in sorted(sure, key=_score)}
        repeats = (
            Entity(*place, surest[key].label, score=surest[key].score)
            for key, place in names.find(document.text)
        )
        return with_added(document, repeats)


def _score(entity: Entity) -> float:
    return 1 if entity.score is None else entity.score
