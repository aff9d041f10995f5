"""Tags several requests in one pass, and answers each as the command line would."""

import io
from collections.abc import Sequence
from itertools import islice

from nerloom.contracts.formats import Target
from nerloom.data.writing import writable_format
from nerloom.documents.document import Document
from nerloom.integrations.serving.messages import TagRequest
from nerloom.model.model import Model
from nerloom.model.steps import Filter
from nerloom.registry import Registry


class Tagger:
    """From requests to the bodies of their responses."""

    def __init__(self, model: Model, registry: Registry) -> None:
        self._model = model
        self._formats = {
            "json": writable_format("jsonl", {}, registry),
            "csv": writable_format("csv", {"rows": "mentions"}, registry),
        }
        self.labels = sorted(model.labels)

    def __call__(self, requests: Sequence[TagRequest]) -> list[bytes]:
        documents = (
            Document(str(number), text)
            for request in requests
            for number, text in enumerate(request.texts, 1)
        )
        tagged = iter(list(self._model.stream(documents)))
        return [self._answer(r, list(islice(tagged, len(r.texts)))) for r in requests]

    def _answer(self, request: TagRequest, documents: list[Document]) -> bytes:
        documents = Filter(request.min_score or 0, request.labels or ())(documents)
        target = Target(stream=(written := io.StringIO()), sentences=lambda d: d.words or ())
        self._formats[request.format].write(documents, target)
        body = written.getvalue()
        if request.format == "json":
            body = '{"documents": [' + body.rstrip("\n").replace("\n", ", ") + "]}"
        # Half of a surrogate pair, which JSON can hold, goes back as JSON's own escape.
        return body.encode(errors="backslashreplace")
