"""The files that a study ends with."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from nerloom.display.pages import render
from nerloom.files.storage import write_json
from nerloom.studies import charts, latex, tables
from nerloom.studies.boards import COSTS, Boards
from nerloom.studies.disagreements import disagreements
from nerloom.studies.results import SCORES, results
from nerloom.studies.summary import Best, summary
from nerloom.studies.tables import Json, Rows, Section, one_line

RESULTS = "results.json"
REPORTS = (RESULTS, "results.csv", "report.md", "report.tex", "report.html", "report.svg")


def write_reports(boards: Boards, out: Path) -> Json:
    found = results(boards)
    write_json(out / RESULTS, found, indent=1)
    # With every run failed there is nothing to sum up.
    overview = [summary(found)] if found["boards"] else []
    files = {
        "results.csv": _csv(found),
        "report.md": "\n\n".join(_markdown(found, overview)) + "\n",
        "report.tex": "\n".join(_latex(found, overview)),
        "report.html": _page(found, overview, boards),
        "report.svg": charts.intervals(found["boards"]),
    }
    for name, text in files.items():
        (out / name).write_text(text, "utf-8", "backslashreplace", newline="")
    return found


def _page(found: Json, overview: list[Section], boards: Boards) -> str:
    parts = [
        {
            "title": tables.title(board),
            "sections": list(tables.sections(found, number)),
            "charts": {
                heading: [b64encode(svg.encode()).decode() for svg in drawn]
                for heading, drawn in charts.by_section(board).items()
            },
            "disagreements": disagreements(boards.scored[number]),
        }
        for number, board in enumerate(found["boards"])
    ]
    return render(
        "report.html",
        study=found["study"],
        notes=tables.notes(found),
        overview=overview,
        boards=parts,
        is_best=lambda cell: isinstance(cell, Best),
    )


def _markdown(found: Json, overview: list[Section]) -> Iterator[str]:
    yield f"# {_plain(found['study'])}"
    yield from map(_plain, tables.notes(found))
    for heading, note, rows in overview:
        yield from (f"## {heading}", _plain(note), _markdown_table(rows))
    for number, board in enumerate(found["boards"]):
        yield f"## {_plain(tables.title(board))}"
        for heading, note, rows in tables.sections(found, number):
            yield from (f"### {heading}", _plain(note), _markdown_table(rows))


def _markdown_table(rows: Rows) -> str:
    lines = ["| " + " | ".join(map(_plain, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" + "|--:" * (len(rows[0]) - 1) + "|", *lines[1:]])


def _plain(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", one_line(text))
    return f"**{escaped}**" if isinstance(text, Best) else escaped


def _latex(found: Json, overview: list[Section]) -> Iterator[str]:
    for _, note, rows in overview:
        yield latex.table(note, rows)
    for board in found["boards"]:
        caption = f"{tables.title(board)}. Exact-match entity scores ± their spread over seeds."
        yield latex.table(caption, [row[:5] for row in tables.scores(board)])


def _csv(found: Json) -> str:
    keys = [*(key + part for key in SCORES for part in ("", "_sd")), *COSTS, "seeds"]
    table = csv.writer(text := io.StringIO())
    table.writerow(["board", "system", *keys, "f1_low", "f1_high", "all_o_token_accuracy"])
    for board in found["boards"]:
        floors = board["floors"]
        for cell in [*board["cells"], {"name": tables.DICTIONARY, **floors["dictionary"]}]:
            names = (one_line(tables.title(board)), one_line(cell["name"]))
            # A spreadsheet would run a cell that starts like a formula.
            inert = (
                f"'{name}" if name.startswith(("=", "+", "-", "@")) else name for name in names
            )
            interval = cell.get("interval", [None, None])
            table.writerow(
                [*inert, *map(cell.get, keys), *interval, floors["all_o_token_accuracy"]]
            )
    return text.getvalue()
