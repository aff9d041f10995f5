"""A JSON record's text and id, under a key or a dotted path."""

from collections.abc import Iterable, Iterator
from math import isnan
from typing import Any

from nerloom.api import NerloomError, Source
from nerloom_formats import JsonlOptions
from nerloom_formats.nested_records import opened, values_at
from nerloom_formats.passages import BETWEEN
from nerloom_formats.text_columns import (
    ID_NAMES,
    Wanted,
    column,
    count_untagged,
    no_text_column,
    prose_paths,
    text_columns,
    text_of,
    wanted_names,
)

Record = dict[str, Any]

_TRIAL_ID = "protocolSection.identificationModule.nctId"


def unwrapped(
    records: Iterable[tuple[int, Any]], options: JsonlOptions
) -> Iterator[tuple[int, Any, JsonlOptions]]:
    """Each record after its line, outside any envelope, with options that name paths from it."""
    for line, record in records:
        wanted = wanted_names(record, options.text_column) if isinstance(record, dict) else []
        if not isinstance(record, dict) or not (envelope := opened(record, wanted)):
            yield line, record, options
            continue
        path, items = envelope
        inner = {
            "text_column": [name.removeprefix(f"{path}.") for name in wanted] or None,
            "id_column": (options.id_column or "").removeprefix(f"{path}.") or None,
        }
        inner_options = options.model_copy(update=inner)
        yield from ((line, item, inner_options) for item in items)


def take_id(record: Record, options: JsonlOptions) -> Any:
    """Remove and return the record's id, or None."""
    if not options.id_column:
        is_row = "text" not in record and (options.text_column or text_columns(record, None))
        name = record.pop((is_row and column(record, *ID_NAMES)) or "id", None)
        if name is None and "protocolSection" in record:
            name = next(iter(values_at(record, _TRIAL_ID)), None)
    else:
        key, found = column(record, options.id_column), values_at(record, options.id_column)
        if not key and len(found) != 1:
            raise ValueError(f"no key is {options.id_column!r}. Check --option id_column")
        name = record.pop(key) if key else found[0]
        if "id" in record:
            record["id (given)"] = record.pop("id")
    if isinstance(name, float):  # pandas makes floats of a column of numbers that has a gap
        return int(name) if name.is_integer() else None if isnan(name) else name
    return name


class RecordTexts:
    """Takes the text from one file's records. Services leave out a key that has no value."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._found: set[str] = set()
        self._missing: dict[str, list[str]] = {}
        """Each wanted key that a record lacks, with the keys that this record has."""

    def take(
        self, record: Record, names: list[str], wanted: Wanted, spans: list[Any] | None
    ) -> str | None:
        """Remove and return the text. None if the record has none of the wanted keys."""
        if wanted:
            paths = wanted_names(record, wanted)
            keys = [column(record, path) or path for path in paths]
            if not self._has_any(record, paths):
                self.source.omit(f"records with nothing under {' or '.join(map(repr, paths))}")
                return None
        else:
            keys = _default_keys(record, names, spans)
        cells = [(key, _take_cell(record, key)) for key in keys]
        if "text" in record:
            record["text (given)"] = record.pop("text")
        if not wanted:
            # In an annotated record, nested values are the details of a format or a tool.
            plain = {key: value for key, value in record.items() if isinstance(value, str)}
            count_untagged(record if spans is None else plain, self.source)
        record.update(text_of(cells))
        return str(record.pop("text"))

    def check_all_found(self) -> None:
        """A wanted key that no record has is a typo."""
        for path, keys in self._missing.items():
            if path not in self._found:
                raise NerloomError(f"{self.source.name}: a record {no_text_column(keys, path)}.")

    def _has_any(self, record: Record, paths: list[str]) -> bool:
        found = {path for path in paths if column(record, path) or values_at(record, path)}
        self._found |= found
        for path in paths:
            if path not in self._found and path not in self._missing:
                self._missing[path] = _choices(record)
        return bool(found)


def _default_keys(record: Record, names: list[str], spans: list[Any] | None) -> list[str]:
    keys = text_columns(names, None, annotated=spans is not None)
    if not keys and spans is not None and isinstance(record.get("data"), str):
        return ["data"]  # doccano's name for the text, up to version 1.5
    if not keys:
        raise ValueError(f"a record {no_text_column(_choices(record), None)}")
    if spans and len(keys) > 1:
        raise ValueError(
            f"spans could count from {' or from '.join(keys)}. Name the text that they count "
            "with --option text_column=NAME, or join several with text_column=[A, B]"
        )
    return keys


def _take_cell(record: Record, key: str) -> str:
    """Several strings, as an abstract's paragraphs, are joined."""
    values = values_at(record.pop(key), "") if key in record else values_at(record, key)
    # pandas spells a gap NaN.
    texts = [v for v in values if v is not None and not (isinstance(v, float) and isnan(v))]
    if not all(isinstance(text, str) for text in texts) or (key == "text" and values != texts):
        inside = prose_paths({key: texts})
        fix = f". Name the text with --option text_column={inside[0]}" if inside else ""
        raise ValueError(f"a record needs `{key}` as a string{fix}")
    return BETWEEN.join(texts)


def _choices(record: Record) -> list[str]:
    """What `text_column` could name."""
    nested = {key: value for key, value in record.items() if isinstance(value, list | dict)}
    return [key for key in record if key not in nested] + prose_paths(nested)
