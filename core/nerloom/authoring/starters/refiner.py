from dataclasses import replace

from nerloom.api import Document, Refiner


class StarterRefiner(Refiner):
    """Keeps the mentions that are long enough."""

    def refine(self, document: Document) -> Document:
        kept = [e for e in document.entities if len(e.text) >= self.options.min_length]
        return replace(document, entities=kept)
