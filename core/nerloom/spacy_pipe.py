"""A model as a component of a spaCy pipeline: `nlp.add_pipe("nerloom", config={"model": ...})`.

spaCy imports this module whenever it starts, so the rest of nerloom is imported only on use.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans, minibatch

import nerloom

if TYPE_CHECKING:
    from nerloom.documents.document import Document


@Language.factory(
    "nerloom",
    default_config={"device": "auto", "spans_key": "nerloom", "overwrite_ents": False},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
)
class Recognizer:
    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str,
        device: str,
        spans_key: str,
        overwrite_ents: bool,
    ) -> None:
        self.model = nerloom.load(model, device=device)
        self.name, self.spans_key, self.overwrite_ents = name, spans_key, overwrite_ents

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.model.tag(doc.text))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            yield from map(self._annotate, batch, self.model.tag([doc.text for doc in batch]))

    def _annotate(self, doc: Doc, tagged: "Document") -> Doc:
        # A span is whole tokens of spaCy's, so the exact offsets go beside the spans.
        entities = tagged.entities
        widened = (
            doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in entities
        )
        spans = [span for span in widened if span is not None]
        attrs = {
            "scores": [entity.score for entity in entities],
            "offsets": [[entity.start, entity.end] for entity in entities],
        }
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=attrs, spans=spans)
        first, second = list(doc.ents), filter_spans(spans)
        if self.overwrite_ents:
            first, second = second, first
        taken = {token.i for span in first for token in span}
        doc.set_ents(first + [s for s in second if taken.isdisjoint(range(s.start, s.end))])
        return doc
