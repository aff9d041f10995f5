"""The rows of a pandas DataFrame or Series. Its own methods do the work, so none is imported."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nerloom.api import Document, NerloomError
from nerloom_formats.text_columns import ID_NAMES, column, prose_paths, text_columns, text_of

log = logging.getLogger("nerloom")

BATCH = 5000


def to_documents(frame: Any) -> Iterator[Document]:
    """A row with no text is passed over. Other columns go under the key `table`."""
    if not hasattr(frame, "columns"):
        frame = frame.to_frame("text")
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise NerloomError("two columns of the DataFrame have one name. Rename one.")
    if not (texts := text_columns(names, None)):
        raise NerloomError(
            f"the DataFrame needs `text`, or a title and an abstract, and has {names!r:.300}. "
            "Name the text with frame.rename(columns={NAME: 'text'})."
        )
    # An index of bare row numbers yields to a column of ids.
    is_numbering = frame.index.name is None and frame.index.inferred_type == "integer"
    return _documents(frame, names, texts, column(names, *ID_NAMES) if is_numbering else None)


def _documents(
    frame: Any, names: list[str], texts: list[str], id_column: str | None
) -> Iterator[Document]:
    n_missing, ids, untagged = 0, set[str](), dict[str, None]()
    for index, cells in _rows(frame, names):
        given = cells.pop(id_column) if id_column else index
        id = f"row {index}" if given is None else _id(given)
        values = [(name, cells.pop(name)) for name in texts]
        if all(value is None for _, value in values):
            n_missing += 1
            continue
        ids.add(id)
        if isinstance(document := values[0][1], Document):
            yield replace(document, id=id) if document.id == "1" else document
            continue
        for name, value in values:
            if not isinstance(value, str | None):
                raise NerloomError(f"row {id}: {value!r:.60} under {name!r} is not a text.")
        record = text_of([(name, value or "") for name, value in values])
        table = {name: _plain(value) for name, value in cells.items()}
        untagged |= dict.fromkeys(prose_paths(table))
        yield Document(id, record.pop("text"), extra=record | {"table": table} if table else record)
    if n_missing:
        log.warning(f"passed over {n_missing:,} of {len(frame):,} rows, with no text.")
    if n_repeated := len(frame) - n_missing - len(ids):
        log.warning(f"{n_repeated:,} of {len(frame):,} rows have the id of an earlier row.")
    if untagged:
        log.warning(f"the texts under {', '.join(map(repr, untagged))} are kept, but not tagged.")


def _rows(frame: Any, names: list[str]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each row after its index, with None for every kind of gap."""
    for start in range(0, len(frame), BATCH):
        part = frame.iloc[start : start + BATCH]
        rows, gaps = part.astype(object).to_numpy(), part.isna().to_numpy()
        for index, *row in zip(part.index, rows, gaps, strict=True):
            cells = zip(names, *row, strict=True)
            yield index, {name: None if is_gap else value for name, value, is_gap in cells}


def _id(value: Any) -> str:
    """pandas makes floats of a column of numbers that has a gap."""
    if isinstance(value, tuple):
        return "/".join(map(_id, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _plain(value: Any) -> Any:
    """As a JSON value, which any format can write."""
    if value is None or type(value) in (str, int, bool):
        return value
    spelled = json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    return json.loads(spelled, parse_constant=lambda _: None)
