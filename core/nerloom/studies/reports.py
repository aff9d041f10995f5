"""The files that a study ends with."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from nerloom.display.pages import render
from nerloom.files.storage import write_json
from nerloom.studies import charts, latex, notes, tables
from nerloom.studies.disagreements import disagreements
from nerloom.studies.leaderboards import COSTS, Leaderboards
from nerloom.studies.results import SCORES, results
from nerloom.studies.summary import summary
from nerloom.studies.tables import Best, Json, Section, one_line

RESULTS = "results.json"
REPORTS = (RESULTS, "results.csv", "report.md", "report.tex", "report.html", "report.svg")


def write_reports(boards: Leaderboards, out: Path) -> Json:
    found = results(boards)
    write_json(out / RESULTS, found, indent=1)
    overview = [summary(found)] if found["boards"] else []  # none if every run has failed
    page = render(
        "report.html",
        results=found,
        overview=overview,
        disagreements=list(map(disagreements, boards.scored)),
        notes=notes,
        tables=tables,
        charts=charts,
    )
    files = {
        "results.csv": _csv(found),
        "report.md": "\n\n".join(_markdown(found, overview)) + "\n",
        "report.tex": "\n".join(_latex(found, overview)),
        "report.html": page,
        "report.svg": charts.intervals(found["boards"]),
    }
    for name, text in files.items():
        (out / name).write_text(text, "utf-8", "backslashreplace", newline="")
    return found


def _markdown(found: Json, overview: list[Section]) -> Iterator[str]:
    yield f"# {_plain(found['study'])}"
    yield from map(_plain, [*notes.verdicts(found), *notes.caveats(found)])
    yield from (_markdown_section("##", section) for section in overview)
    for number, board in enumerate(found["boards"]):
        yield f"## {_plain(tables.title(board))}"
        yield from (_markdown_section("###", section) for section in tables.sections(found, number))
    yield from ["## Method", *map(_plain, notes.method(found))]


def _markdown_section(level: str, section: Section) -> str:
    heading, note, rows = section
    first, *others = ("| " + " | ".join(map(_plain, row)) + " |" for row in rows)
    rule = "|---" + "|--:" * (len(rows[0]) - 1) + "|"
    return "\n".join([f"{level} {heading}", "", _plain(note), "", first, rule, *others])


def _plain(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", one_line(text))
    return f"**{escaped}**" if isinstance(text, Best) else escaped


def _latex(found: Json, overview: list[Section]) -> Iterator[str]:
    yield from (latex.table(note, rows) for _, note, rows in overview)
    for board in found["boards"]:
        caption = f"{tables.title(board)}. Exact-match entity scores ± their spread over seeds."
        yield latex.table(caption, [row[:5] for row in tables.scores(board)])


def _csv(found: Json) -> str:
    keys = [*(key + part for key in SCORES for part in ("", "_sd")), *COSTS, "seeds"]
    table = csv.writer(text := io.StringIO())
    table.writerow(["board", "system", *keys, "f1_low", "f1_high", "all_o_token_accuracy"])
    for board in found["boards"]:
        all_o = board["floors"]["all_o_token_accuracy"]
        for cell in tables.with_baselines(board)[:-1]:
            # A spreadsheet would run a cell that starts like a formula.
            names = map(one_line, (tables.title(board), tables.marked(cell)))
            inert = (re.sub("^[-=+@]", r"'\g<0>", name) for name in names)
            table.writerow([*inert, *map(cell.get, keys), *cell.get("interval", ["", ""]), all_o])
    return text.getvalue()
