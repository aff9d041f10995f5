"""How files spell a mention's attributes."""

import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from nerloom_formats.concepts import as_texts

ATTRIBUTES = "attributes"

_NUMBER = re.compile(r"-?[0-9][0-9.e+-]{0,30}")


def is_attribute(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int | str)


def take_attributes(fields: dict[str, Any]) -> dict[str, Any]:
    """Remove and return `attributes`, if it is an object of plain values, or JSON for one."""
    given = fields.get(ATTRIBUTES)
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict):
        return {}
    # Parquet gives every mention the attributes of all, with null for those that it lacks.
    attributes = {name: value for name, value in given.items() if value is not None}
    if not all(map(is_attribute, attributes.values())):
        return {}
    del fields[ATTRIBUTES]
    return attributes


def from_text(text: str) -> Any:
    """A bool or a number where the text is just how one is written, so `007` stays a text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _NUMBER.fullmatch(text):
        with suppress(ValueError):
            if json.dumps(number := json.loads(text)) == text:
                return number
    return text


def attribute_texts(
    attributes: Mapping[str, Any], fits: Callable[[str, str], bool]
) -> dict[str, str]:
    """Each as a name and a text. Any that would not read back go as JSON under `attributes`."""
    texts = {
        name: text
        for name, text in as_texts(attributes).items()
        if name != ATTRIBUTES and fits(name, text) and from_text(text) == attributes[name]
    }
    rest = {name: value for name, value in attributes.items() if name not in texts}
    return texts | as_texts({ATTRIBUTES: rest or None})
