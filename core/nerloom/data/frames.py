"""From documents to pandas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from nerloom.data.writing import sentence_finder
from nerloom.documents.document import Document
from nerloom.documents.mentions import MENTION_COLUMNS, mention_rows
from nerloom.errors import NerloomError
from nerloom.registry import Registry

if TYPE_CHECKING:
    import pandas


def to_dataframe(documents: Document | Iterable[Document]) -> "pandas.DataFrame":
    """A row for each mention, with its concept, section, sentence and document's other columns."""
    try:
        import pandas
    except ImportError:
        raise NerloomError('a DataFrame needs pandas: pip install "nerloom[tables]"') from None
    if isinstance(documents, Document):
        documents = [documents]
    sentences = sentence_finder(Registry())
    rows = [row for document in documents for row in mention_rows(document, sentences)]
    frame = pandas.DataFrame(rows or None, columns=None if rows else list(MENTION_COLUMNS))
    return frame.astype({name: float for name, kind in MENTION_COLUMNS.items() if kind is float})
