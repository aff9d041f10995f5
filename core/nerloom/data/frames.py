"""Between documents and pandas."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nerloom.data.reading import build_format
from nerloom.data.writing import sentence_finder
from nerloom.documents.document import Document
from nerloom.documents.mentions import MENTION_COLUMNS, mention_rows
from nerloom.errors import NerloomError, how_to_install, log, plural
from nerloom.registry import Registry

if TYPE_CHECKING:
    import pandas


def from_pandas(table: Any) -> Iterator[Document]:
    """The rows of a Series or DataFrame, by the rules that the format `csv` has for columns."""
    tables: Any = build_format("csv", {}, Registry())
    return tables.read_frame(table)


def is_missing(value: object) -> bool:
    """Whether this is one of pandas's spellings of a gap."""
    pandas = sys.modules.get("pandas")
    return bool(pandas and pandas.api.types.is_scalar(value) and pandas.isna(value))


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
        if missing := len(documents) - sum(bool(document.text) for _, document in tagged):
            log.warning(f"passed over {plural(missing, 'row')} with no text.")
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
