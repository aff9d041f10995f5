"""Parquet, by pyarrow, a batch of rows at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from nerloom.api import Document, Format, NerloomError, Source, Target
from nerloom_formats import JsonlOptions, passages
from nerloom_formats.records import Record, explain, to_documents
from nerloom_formats.tables import library, plain_file
from nerloom_formats.tables.rows import as_text, check_heading, id_column_of, take_json, to_table

BATCH = 5000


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
                check_heading(names, self.options, source.name)
                options = JsonlOptions(
                    text_column=self.options.text_column,
                    id_column=id_column_of(names, self.options),
                    tags=self.options.tags,
                )
                rows = (row for batch in file.iter_batches(BATCH) for row in batch.to_pylist())
                texts = passages.text_columns(names, options.text_column)
                yield from to_documents(_records(rows, texts, source), options, source)
        except (arrow.ArrowException, OSError) as error:
            raise NerloomError(f"{source.name}: cannot be read as Parquet: {error}") from None

    def write(self, documents: Iterable[Document], target: Target) -> None:
        arrow, parquet = library("pyarrow"), library("pyarrow.parquet")
        columns, rows = to_table(documents, self.options.rows, target)
        types = {str: "string", int: "int64", float: "float64", bool: "bool"}
        schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
        with parquet.ParquetWriter(target.stream.buffer, schema) as file:
            while batch := list(islice(rows, BATCH)):
                cells = [
                    [_fitted(value, kind, target) for value in values]
                    for values, kind in zip(zip(*batch, strict=True), columns.values(), strict=True)
                ]
                file.write_table(arrow.table(cells, schema=schema))


def _records(
    rows: Iterable[Record], texts: list[str], source: Source
) -> Iterator[tuple[int, Record]]:
    for number, row in enumerate(rows, 1):
        # Dates become text, and NaN null, so that any format can write them.
        record = json.loads(json.dumps(row, default=str), parse_constant=lambda _: None)
        cells = {name: record.pop(name) or "" for name in texts}
        try:
            taken = take_json(record)
        except (ValueError, RecursionError) as error:
            source.invalid(number, explain(error))
        else:
            yield number, cells | record | taken


def _fitted(value: Any, kind: type, target: Target) -> Any:
    if value is None:
        return None
    if kind is str:  # half of a surrogate pair, which JSON can hold, is no UTF-8
        return as_text(value).encode(errors="replace").decode()
    if kind is float and type(value) in (int, float):
        return float(value)
    if isinstance(value, int) and type(value) is kind and abs(value) < 2**63:
        return value
    target.losses["cells of another type than their column's first"] += 1
    return None
