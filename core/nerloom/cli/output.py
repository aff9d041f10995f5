"""Printing, such that users' text stays text on a terminal."""

import json
import logging
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nerloom.documents.terminal import visible

if TYPE_CHECKING:
    from nerloom.scoring.scores import Evaluation, Scores


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + visible(record.getMessage()), file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], *, numeric: bool = False) -> None:
    """Aligned columns. With `numeric`, all but the first are set to the right."""
    cells = [[" ".join(visible(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.rjust(width) if numeric and index else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(padded).rstrip())


def print_scores(scores: "Scores", as_json: bool = False) -> None:
    if as_json:
        print_json(scores.as_dict())
    else:
        print_table(scores.table(), numeric=True)
        if scores.calibration_error is not None:
            print(f"calibration error {scores.calibration_error:.3f}")
        for table in scores.detail_tables():
            print_table(table, numeric=True)
        print(visible(scores.protocol_in_words()))


def print_evaluation(
    evaluation: "Evaluation",
    as_json: bool,
    errors: str | None,
    overwrite: bool,
    system: str,
    data: str,
) -> None:
    if errors:
        from nerloom.data.writing import open_output
        from nerloom.display.pages import errors_page

        with open_output(errors, overwrite) as page:
            page.write(errors_page(evaluation, system, data))
    print_scores(evaluation.scores, as_json)
