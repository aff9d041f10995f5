"""An abbreviation that a document defines, as in "Wilson disease (WD)", follows its long form."""

from dataclasses import replace

from nerloom.api import Document, Entity, Refiner, abbreviations_in
from nerloom_refiners.matching import Covered, Names, with_added


class Abbreviations(Refiner):
    def refine(self, document: Document) -> Document:
        ending_at = {e.end: e for e in sorted(document.entities, key=lambda e: -e.start)}
        covered = Covered(document.text, document.entities)
        meanings: dict[str, Entity | None] = {}
        for short, (start, end) in abbreviations_in(document.text):
            if end in ending_at or (self.options.veto and not covered.touches(start, end)):
                meanings.setdefault(short, ending_at.get(end))
        if not meanings:
            return with_added(document, ())
        names = Names(meanings)
        by_key = {names.key(short): meaning for short, meaning in meanings.items()}
        # One that the network found is relabelled where it stands, even inside another mention.
        found = {(e.start, e.end): e for e in document.entities if names.key(e.text) in by_key}
        others = [e for e in document.entities if (e.start, e.end) not in found]
        inherited = [
            replace(found[place], label=meaning.label, score=meaning.score)
            if place in found
            else Entity(*place, meaning.label, score=meaning.score)
            for key, place in names.find(document.text)
            if (meaning := by_key[key])
        ]
        covered = Covered(document.text, others)
        nested = [e for e in inherited if (e.start, e.end) in found and covered.marks[e.start]]
        return with_added(replace(document, entities=[*others, *nested]), inherited)
