"""The files that a study ends with."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from nerloom.display.pages import render
from nerloom.files.storage import write_json
from nerloom.studies import charts, latex, notes, tables
from nerloom.studies.disagreements import disagreements
from nerloom.studies.leaderboards import COSTS, Leaderboards
from nerloom.studies.results import MAIN_SCORES, SCORES, results
from nerloom.studies.summary import best_trials, summary
from nerloom.studies.tables import Best, Json, Section, one_line

RESULTS = "results.json"
REPORTS = (RESULTS, "results.csv", "report.md", "report.tex", "report.html", "report.svg")


def write_reports(boards: Leaderboards, out: Path) -> Json:
    found = results(boards)
    write_json(out / RESULTS, found, indent=1)
    overview = [summary(found)] if found["boards"] else []  # none if every run has failed
    overview += [best_trials(found)] if found["searches"] else []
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
        if len(rows := tables.by_label(board)) > 1:
            yield latex.table(f"{tables.title(board)}. {tables.BY_LABEL}", rows)


def _csv(found: Json) -> str:
    keys = [*(key + part for key in SCORES for part in ("", "_sd")), *COSTS, "seeds"]
    rows = [
        (board, cell) for board in found["boards"] for cell in tables.with_baselines(board)[:-1]
    ]
    labels = sorted({label for _, cell in rows for label in cell["labels"]})
    by_label = list(product(labels, MAIN_SCORES))
    table = csv.writer(text := io.StringIO())
    heading = ["board", "system", *keys, "f1_low", "f1_high", "all_o_token_accuracy"]
    table.writerow([*heading, *(f"{key}:{one_line(label)}" for label, key in by_label)])
    for board, cell in rows:
        # A spreadsheet would run a cell that starts like a formula.
        names = map(one_line, (tables.title(board), tables.marked(cell)))
        row: list[object] = [re.sub("^[-=+@]", r"'\g<0>", name) for name in names]
        row += [*map(cell.get, keys), *cell.get("interval", ["", ""])]
        row.append(board["floors"]["all_o_token_accuracy"])
        table.writerow(row + [cell["labels"].get(label, {}).get(key) for label, key in by_label])
    return text.getvalue()
