"""A model as a component of a spaCy pipeline: `nlp.add_pipe("nerloom", config={"model": ...})`.

spaCy imports this module whenever it starts, so the rest of nerloom is imported only on use.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans, minibatch

import nerloom

if TYPE_CHECKING:
    from nerloom.documents.document import Document
    from nerloom.model.model import Model

ADDITIONS = "spacy.json"
CONCEPT_ATTRS = {
    "concepts": "id",
    "concept_names": "name",
    "concept_scores": "score",
    "concept_matches": "match",
    "concept_taxa": "taxon",
    "concept_orthologs": "ortholog",
}


@Language.factory(
    "nerloom",
    default_config={
        "device": "auto",
        "spans_key": "nerloom",
        "overwrite_ents": False,
        "min_score": None,
        "only": None,
        "overrides": [],
        "vocabulary": None,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
)
class Recognizer:
    """Puts a model's mentions in `doc.spans` and `doc.ents`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str,
        device: str,
        spans_key: str,
        overwrite_ents: bool,
        min_score: float | None = None,
        only: Sequence[str] | None = None,
        overrides: Sequence[str] = (),
        vocabulary: str | None = None,
    ) -> None:
        from nerloom.model.folder import find

        self.name, self.spans_key, self.overwrite_ents = name, spans_key, overwrite_ents
        self.folder = find(model).resolve()
        self.settings: dict[str, Any] = {"device": device, "min_score": min_score, "only": only}
        self.additions: dict[str, Any] = {"overrides": list(overrides), "vocabulary": vocabulary}
        self.saved_additions: dict[str, Any] = {}
        """Those that the folder's model has already, and that must not be made twice."""
        # `spacy.load` builds the component first, and only then tells it of the pipeline's copy.
        with suppress(nerloom.NerloomError):
            self.loaded  # noqa: B018

    @cached_property
    def loaded(self) -> "Model":
        """The model, or the reason why not. spaCy would read an attribute `model` too early."""
        new = {k: v for k, v in self.additions.items() if v != self.saved_additions.get(k)}
        return nerloom.load(self.folder, **self.settings, **new)

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.loaded.tag(doc.text))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Tag many documents, a batch at a time."""
        for batch in minibatch(docs, batch_size):
            yield from map(self._annotate, batch, self.loaded.tag([doc.text for doc in batch]))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model in a pipeline's folder, which then needs no other file."""
        from nerloom.files.storage import write_json

        self.loaded.save(path, overwrite=True)
        write_json(Path(path, ADDITIONS), self.additions)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the copy in a pipeline's folder. One saved by the first release has none."""
        from nerloom.files.storage import peek_json

        if Path(path).exists():
            self.folder = Path(path).resolve()
            self.saved_additions = peek_json(self.folder / ADDITIONS)
            with suppress(AttributeError):
                del self.loaded
        return self

    def _annotate(self, doc: Doc, tagged: "Document") -> Doc:
        # A span is whole tokens of spaCy's, so the exact offsets go beside the spans.
        entities, spans = [], []
        for entity in tagged.entities:
            ids = "|".join(concept.id for concept in entity.concepts)
            span = doc.char_span(
                entity.start, entity.end, entity.label, kb_id=ids, alignment_mode="expand"
            )
            if span is not None:
                entities.append(entity)
                spans.append(span)
        attrs: dict[str, list[Any]] = {
            "scores": [entity.score for entity in entities],
            "offsets": [[entity.start, entity.end] for entity in entities],
            "attributes": [dict(entity.attributes) for entity in entities],
        }
        for key, field in CONCEPT_ATTRS.items():
            attrs[key] = [[getattr(concept, field) for concept in e.concepts] for e in entities]
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=attrs, spans=spans)
        first, second = list(doc.ents), filter_spans(spans)
        if self.overwrite_ents:
            first, second = second, first
        taken = {token.i for span in first for token in span}
        doc.set_ents(first + [s for s in second if taken.isdisjoint(range(s.start, s.end))])
        return doc
