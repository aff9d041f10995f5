"""The records of a JSON file: one to a line, in an array, or spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nerloom.api import NerloomError, Source

_KEY = r'\{\s*"[^"\n]*"\s*:'
_PAIR = r'\[\s*"(?:[^"\\\n]|\\.)*+"\s*,\s*\{'
_RECORDS = re.compile(rf"\s*(?:\[\s*)?(?:{_KEY}|{_PAIR})")
# An array of records, or a record that the first line does not close.
_NOT_LINES = re.compile(r"\s*(?:\[\s*[\[\]{]|[\[{][ \t]*[\r\n])")
_ARRAY = re.compile(r'\[(?!\s*")')
_SPACE = re.compile(r"[\s\ufeff]*")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def is_json(head: str) -> bool:
    return bool(_RECORDS.match(head))


def first_record(source: Source) -> dict[str, Any]:
    """Empty unless it is an object, and whole in the file's head."""
    try:
        value = next(json_values(source.head, source), (0, None))[1]
    except NerloomError:
        return {}
    return value if isinstance(value, dict) else {}


def json_records(source: Source) -> Iterator[tuple[int, Any]]:
    """Each record after its line."""
    if _NOT_LINES.match(source.head) or _first_is_wrapped(source) or _has_no_record(source.head):
        yield from json_values(source.text(), source)
        return
    for number, line in source.lines():
        try:
            # Files that were joined end to end may have a byte-order mark on any line.
            if line.strip():
                yield number, json.loads(line.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            message = f"{error.msg} at column {error.colno}"
            source.invalid(number, f"each line must be one JSON object: {message}.")
        except (ValueError, RecursionError) as error:
            source.invalid(number, f"{error}.")


def json_values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """The values in a text, each after its line. An array of records gives its items."""
    decoder = json.JSONDecoder()
    position, counted, line, in_array = _skip_space(text, 0), 0, 1, False
    try:
        while position < len(text) or in_array:
            if text.startswith("]", position) if in_array else _ARRAY.match(text, position):
                position, in_array = _skip_space(text, position + 1), not in_array
                continue
            line, counted = line + text.count("\n", counted, position), position
            value, end = decoder.raw_decode(text, position)
            yield line, value
            position = _skip_space(text, end)
            if in_array and text.startswith(",", position):
                position = _skip_space(text, position + 1)
    except (ValueError, RecursionError) as error:
        place = f"{source.name}:{getattr(error, 'lineno', line)}"
        raise NerloomError(f"{place}: not valid JSON: {error}.") from None


def json_line(value: Any) -> str:
    line = _encode(value)
    for mark in () if line.isascii() else "\x85\u2028\u2029":  # some tools break lines at these
        line = line.replace(mark, f"\\u{ord(mark):04x}")
    return line


def _has_no_record(head: str) -> bool:
    """Then the fault is the whole file's, and skipping lines would not help."""
    return not head.lstrip().startswith(("{", "[")) and not re.search(r"(?m)^\{.*\}\s*$", head)


def _first_is_wrapped(source: Source) -> bool:
    try:
        start = _skip_space(source.head, 0)
        end = json.JSONDecoder().raw_decode(source.head, start)[1]
    except (ValueError, RecursionError):
        return False
    return "\n" in source.head[start:end]


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
