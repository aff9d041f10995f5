"""JSON as a search service gives it: records inside an envelope, and text inside objects."""

from collections.abc import Iterator
from typing import Any

from nerloom_formats.spans import LOOSE_SPAN_KEYS, SPAN_KEYS, holds_spans
from nerloom_formats.text_columns import TOKEN_KEYS, column, prose_paths, text_columns

# Europe PMC's and ClinicalTrials.gov's. Others are recognised by the records inside.
_ENVELOPES = ("resultList.result", "studies")


def values_at(value: Any, path: str) -> list[Any]:
    """What a key or a dotted path holds. A list on the way gives a value for each item."""
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [value]
    if not isinstance(value, dict):
        return []
    if key := column(value, path):
        return values_at(value[key], "")
    first, _, rest = path.partition(".")
    return values_at(value[key], rest) if rest and (key := column(value, first)) else []


def opened(record: dict[str, Any], wanted: list[str]) -> tuple[str, list[Any]] | None:
    """If this is an envelope, with no id or text itself: the path of its records, and those."""
    if text_columns(record, None) or any(key.lower().endswith("id") for key in record):
        return None
    if any(column(record, name) for name in (*wanted, *TOKEN_KEYS)):
        return None
    # Beside a text under an unknown key, a list is likelier to hold that text's annotations.
    has_prose = prose_paths({key: value for key, value in record.items() if isinstance(value, str)})
    found = [
        (path, items)
        for path, items in _lists(record, depth=2)
        if path in _ENVELOPES or (not has_prose and _have_text(items, wanted, path))
    ]
    return found[0] if len(found) == 1 else None


def _lists(record: dict[str, Any], depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, value in record.items():
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield key, value
        elif isinstance(value, dict) and depth > 1:
            yield from ((f"{key}.{path}", items) for path, items in _lists(value, depth - 1))


def _have_text(items: list[Any], wanted: list[str], envelope: str) -> bool:
    if envelope in (*SPAN_KEYS, *LOOSE_SPAN_KEYS) or holds_spans(items):
        return False
    if wanted:
        return any(values_at(items, path.removeprefix(f"{envelope}.")) for path in wanted)
    return any(text_columns(item, None) for item in items)
