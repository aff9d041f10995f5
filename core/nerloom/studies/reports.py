"""The files that a study ends with."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from nerloom.display.pages import render
from nerloom.display.terminal import visible
from nerloom.storage import write_json
from nerloom.studies import charts, tables
from nerloom.studies.boards import COSTS, Boards
from nerloom.studies.disagreements import disagreements
from nerloom.studies.results import SCORES, results
from nerloom.studies.tables import Json, Rows

RESULTS = "results.json"
REPORTS = (RESULTS, "results.csv", "report.md", "report.tex", "report.html", "report.svg")

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
}


def write_reports(boards: Boards, out: Path) -> Json:
    found = results(boards)
    write_json(out / RESULTS, found, indent=1)
    files = {
        "results.csv": _csv(found),
        "report.md": "\n\n".join(_markdown(found)) + "\n",
        "report.tex": "\n".join(map(_latex, found["boards"])),
        "report.html": _page(found, boards),
        "report.svg": charts.intervals(found["boards"]),
    }
    for name, text in files.items():
        (out / name).write_text(text, "utf-8", "backslashreplace", newline="")
    return found


def _page(found: Json, boards: Boards) -> str:
    parts = [
        {
            "title": tables.title(summary),
            "sections": list(tables.sections(found, number, every_pair=True)),
            "charts": {
                heading: [b64encode(svg.encode()).decode() for svg in drawn]
                for heading, drawn in charts.by_section(summary).items()
            },
            "disagreements": disagreements(board),
        }
        for number, summary in enumerate(found["boards"])
        for board in [boards.scored[number]]
    ]
    return render("report.html", study=found["study"], notes=tables.notes(found), boards=parts)


def _markdown(found: Json) -> Iterator[str]:
    yield f"# {_plain(found['study'])}"
    yield from map(_plain, tables.notes(found))
    for number, board in enumerate(found["boards"]):
        yield f"## {_plain(tables.title(board))}"
        for heading, note, rows in tables.sections(found, number, every_pair=False):
            yield from (f"### {heading}", _plain(note), _markdown_table(rows))


def _markdown_table(rows: Rows) -> str:
    lines = ["| " + " | ".join(map(_plain, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" + "|--:" * (len(rows[0]) - 1) + "|", *lines[1:]])


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", _line(text))


def _latex(board: Json) -> str:
    def escaped(text: str) -> str:
        return _line(text).translate(str.maketrans(_LATEX))

    heading, *rows = (" & ".join(map(escaped, row[:5])) + r" \\" for row in tables.scores(board))
    caption = f"{tables.title(board)}. Exact-match entity scores ± their spread over seeds."
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(caption)}}}"]
    lines += [r"\begin{tabular}{lrrrr}", r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])


def _csv(found: Json) -> str:
    keys = [*(key + part for key in SCORES for part in ("", "_sd")), *COSTS, "seeds"]
    table = csv.writer(text := io.StringIO())
    table.writerow(["board", "system", *keys, "f1_low", "f1_high", "all_o_token_accuracy"])
    for board in found["boards"]:
        floors = board["floors"]
        for cell in [*board["cells"], {"name": tables.DICTIONARY, **floors["dictionary"]}]:
            names = (_line(tables.title(board)), _line(cell["name"]))
            # A spreadsheet would run a cell that starts like a formula.
            inert = ("'" * name.startswith(("=", "+", "-", "@")) + name for name in names)
            interval = cell.get("interval", [None, None])
            table.writerow(
                [*inert, *map(cell.get, keys), *interval, floors["all_o_token_accuracy"]]
            )
    return text.getvalue()


def _line(text: str) -> str:
    return " ".join(visible(text).split())
