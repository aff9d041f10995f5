"""Tags several requests in one pass, and answers each as the command line would."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from nerloom.contracts.formats import Target
from nerloom.data.writing import writable_format
from nerloom.documents.document import Document
from nerloom.integrations.serving.messages import TagRequest
from nerloom.model.model import Model
from nerloom.model.pipeline import Pipeline
from nerloom.model.steps import DroppingUnsure, Linking, Refining
from nerloom.registry import Registry


class Tagger:
    """From requests to the bodies of their responses."""

    def __init__(self, model: Model, registry: Registry) -> None:
        whole = model._pipeline
        # A linker sees only the mentions that pass `min_score`, which is each request's own.
        self._shared = Pipeline([step for step in whole.steps if not isinstance(step, Linking)])
        self._linking = whole.of_type(Linking)
        self._jsonl = writable_format("jsonl", {}, registry)
        added = (label for step in whole.of_type(Refining) for label in step.refiner.added_labels)
        self.labels = sorted({*model.labels, *added})

    def __call__(self, requests: Sequence[TagRequest]) -> list[bytes]:
        documents = (
            Document(str(number), text)
            for request in requests
            for number, text in enumerate(request.texts, 1)
        )
        tagged = iter(list(self._shared.stream(documents)))
        return [self._answer(r, list(islice(tagged, len(r.texts)))) for r in requests]

    def _answer(self, request: TagRequest, documents: list[Document]) -> bytes:
        if request.min_score:
            documents = DroppingUnsure(request.min_score)(documents)
        for link in self._linking:
            documents = link(documents)
        if wanted := set(request.labels or ()):
            documents = [
                replace(d, entities=[e for e in d.entities if e.label in wanted]) for d in documents
            ]
        lines = io.StringIO()
        self._jsonl.write(documents, Target(stream=lines, sentences=lambda d: d.words or ()))
        records = lines.getvalue().rstrip("\n").replace("\n", ", ")
        # Half of a surrogate pair, which JSON can hold, goes back as JSON's own escape.
        return f'{{"documents": [{records}]}}'.encode(errors="backslashreplace")
