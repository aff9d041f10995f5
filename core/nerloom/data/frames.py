"""From documents to pandas."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nerloom.data.writing import sentence_finder
from nerloom.documents.document import Document
from nerloom.documents.mentions import MENTION_COLUMNS, mention_rows
from nerloom.errors import NerloomError, how_to_install
from nerloom.registry import Registry

if TYPE_CHECKING:
    import pandas


def to_dataframe(documents: Document | Iterable[Document]) -> "pandas.DataFrame":
    """A row for each mention, with its concept, attributes, sentence and document's columns."""
    try:
        import pandas
    except ImportError:
        raise NerloomError(f"a DataFrame needs pandas. {how_to_install('tables')}") from None
    if isinstance(documents, Document):
        documents = [documents]
    elif isinstance(documents, pandas.Series):
        # `series.apply(model.tag)` sees each text alone, and numbers every one 1.
        tagged = list(documents.dropna().items())
        is_numbered = all(document.id == "1" for _, document in tagged)
        documents = [replace(d, id=str(index)) if is_numbered else d for index, d in tagged]
    sentences = sentence_finder(Registry())
    rows, attributes = list[dict[str, Any]](), set[str]()
    for document in documents:
        rows += mention_rows(document, sentences)
        attributes.update(name for entity in document.entities for name in entity.attributes)
    frame = pandas.DataFrame(rows or None, columns=None if rows else list(MENTION_COLUMNS))
    for name in attributes:
        column = f"{name} (attribute)" if f"{name} (attribute)" in frame else name
        if pandas.api.types.infer_dtype(frame[column]) == "boolean":
            frame[column] = frame[column].eq(True)  # so that `frame[~frame.negated]` works
    dtypes = {float: float, str: frame["id"].dtype}  # also for a column that is all empty
    return frame.astype({n: dtypes[kind] for n, kind in MENTION_COLUMNS.items() if kind in dtypes})
