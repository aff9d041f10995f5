from dataclasses import replace
from itertools import pairwise

from nerloom.api import Document, Qualifier


class StarterQualifier(Qualifier):
    added_attributes = ("negated",)

    def qualify(self, document: Document) -> Document:
        after_cue = {
            start
            for words in document.words or ()
            for (before, end), (start, _) in pairwise(words)
            if document.text[before:end].lower() in self.options.cues
        }
        entities = [
            entity.with_attributes(negated=True) if entity.start in after_cue else entity
            for entity in document.entities
        ]
        return replace(document, entities=entities)
