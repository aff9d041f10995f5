"""The `'` that keeps a spreadsheet from running a cell as a formula.

Before a text, the `'` moves every character. The row's offsets move too, so that they hold for
any reader, and each range says so with `"shifted": true`. Version 0.1 wrote ranges unshifted.
"""

import re
from typing import Any

SHIFTED = "shifted"

# A user's quotes before a formula get one more, so that reading can tell ours from theirs.
_FORMULA = re.compile(r"(?!-?[0-9.]+\Z)'*(?:\s*[=+\-@]|[\t\r])")


def escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def shifted(ranges: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Mentions or sections, as they lie in the escaped text."""
    return [_moved(each, 1) | {SHIFTED: True} for each in ranges]


def unshifted(ranges: Any) -> Any:
    """Raises ValueError for a shifted range that was edited into something else."""
    if not isinstance(ranges, list):
        return ranges
    try:
        return [
            _moved(each, -1) if isinstance(each, dict) and each.pop(SHIFTED, False) else each
            for each in ranges
        ]
    except (KeyError, TypeError):
        raise ValueError("a mention or section needs whole numbers as its offsets") from None


def _moved(record: dict[str, Any], step: int) -> dict[str, Any]:
    moved = record | {"start": record["start"] + step, "end": record["end"] + step}
    if record.get("fragments"):
        moved["fragments"] = [[start + step, end + step] for start, end in record["fragments"]]
    return moved
