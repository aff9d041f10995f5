"""Parquet, by pyarrow, a batch of rows at a time."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Format, NerloomError, Source, Target
from nerloom_formats import JsonlOptions
from nerloom_formats.records import Record, explain, to_documents
from nerloom_formats.tables import library, plain_file
from nerloom_formats.tables.rows import ENTITIES, NO_TEXT, check_heading, id_column_of, take_json
from nerloom_formats.tables.writing import BATCH, as_text, to_table
from nerloom_formats.text_columns import (
    TOKEN_KEYS,
    column,
    no_text_column,
    text_columns,
    wanted_names,
)

_TYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}


class Parquet(Format):
    suffixes = (".parquet",)
    binary = True

    def keeps(self, key: str) -> bool:
        return True  # `to_table` counts what it loses, since that depends on the values

    def read(self, source: Source) -> Iterator[Document]:
        arrow, parquet = library("pyarrow"), library("pyarrow.parquet")
        try:
            with parquet.ParquetFile(plain_file(source)) as file:
                names = file.schema_arrow.names
                options = self._record_options(names, source)
                rows = (row for batch in file.iter_batches(BATCH) for row in batch.to_pylist())
                texts = text_columns(names, options.text_column)
                yield from to_documents(_records(rows, texts, source), options, source)
        except (arrow.ArrowException, OSError) as error:
            raise NerloomError(f"{source.name}: cannot be read as Parquet: {error}") from None

    def write(self, documents: Iterable[Document], target: Target) -> None:
        arrow, parquet = library("pyarrow"), library("pyarrow.parquet")
        with to_table(documents, self.options.rows, target) as (columns, batches):
            schema = arrow.schema([(name, _TYPES[kind]) for name, kind in columns.items()])
            with parquet.ParquetWriter(target.stream.buffer, schema) as file:
                for batch in batches:
                    cells = [
                        [_converted(row.get(name), kind) for row in batch]
                        for name, kind in columns.items()
                    ]
                    file.write_table(arrow.table(cells, schema=schema))

    def _record_options(self, names: list[str], source: Source) -> JsonlOptions:
        """Check the options against the columns. A dotted path starts at a column of structs."""
        given = self.options
        if not all(
            column(names, path, path.partition(".")[0])
            for path in wanted_names(names, given.text_column)
        ):
            message = no_text_column(names, given.text_column)
            raise NerloomError(f"{source.name}: the table {message}.")
        is_path = "." in (given.id_column or "")
        check_heading(names, JsonlOptions() if is_path else given, source.name)
        id_column = given.id_column or id_column_of(names, given)
        return JsonlOptions(text_column=given.text_column, id_column=id_column, tags=given.tags)


def _records(
    rows: Iterable[Record], texts: list[str], source: Source
) -> Iterator[tuple[int, Record]]:
    for number, row in enumerate(rows, 1):
        try:
            record = {name: _plain(name, row[name], name in texts, source) for name in row}
            is_empty = texts and not any(str(record[name] or "").strip() for name in texts)
            if is_empty and not column(record, ENTITIES, *TOKEN_KEYS):
                source.omit(NO_TEXT)
                continue
            cells = {name: record.pop(name) or "" for name in texts}
            taken = take_json(record)
        except (ValueError, RecursionError) as error:
            source.invalid(number, explain(error))
        else:
            yield number, cells | record | taken


def _plain(name: str, value: Any, is_text: bool, source: Source) -> Any:
    """Bytes and dates become text, and NaN null, so that any format can write them."""
    if value is None or isinstance(value, str | int):
        return value
    encoding = source.encoding or "UTF-8"

    def as_string(other: Any) -> str:
        return other.decode(encoding) if isinstance(other, bytes) else str(other)

    try:
        return json.loads(json.dumps(value, default=as_string), parse_constant=lambda _: None)
    except (UnicodeError, LookupError):
        if is_text:
            fix = "Name its encoding with --encoding"
            raise ValueError(f"the cell under {name!r} is not {encoding} text. {fix}") from None
        source.omit(f"cells under {name!r} that are binary data")
        return None


def _converted(value: Any, kind: type) -> Any:
    if value is None:
        return None
    if kind is str:  # half of a surrogate pair, which JSON can hold, is no UTF-8
        return as_text(value).encode(errors="replace").decode()
    return kind(value)
