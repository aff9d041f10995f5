"""Fills the docs' tables from the raw results of `make bench`.

python benchmarks/speed_tables.py

What lies between `<!-- speed: NAME -->` and `<!-- end -->` becomes the tables of
benchmarks/speed/test_NAME.py. The name `machine` gives the processor and the libraries.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PLACE = re.compile(r"(<!-- speed: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# A peer is another library. A base is nerloom itself, with less to do.
YARDSTICK = re.compile(r"^(peer|base): ")
# Under this unit only the ratio is shown, since another page has the speed itself.
RELATIVE = "relative speed"


def tables(figures):
    groups = defaultdict(dict)
    for figure in figures:
        groups[figure["group"]][figure["name"]] = figure["value"]
    return "\n\n".join(_table(group, values) for group, values in groups.items())


def _table(group, values):
    subject, _, unit = group.rpartition(": ")
    best = max((value for name, value in values.items() if YARDSTICK.match(name)), default=None)
    rows = [[subject, unit[0].upper() + unit[1:], "Ratio"], ["---", "--:", "--:"]]
    for name, value in values.items():
        ratio = best and f"{value / best:.2f}x"
        rows.append(
            [YARDSTICK.sub("", name), ratio if unit == RELATIVE else _rounded(value), ratio]
        )
    width = 3 if best and unit != RELATIVE else 2
    return "\n".join(f"| {' | '.join(row[:width])} |" for row in rows)


def _rounded(value):
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def _machine(machine):
    libraries = ", ".join(map(" ".join, machine["libraries"].items()))
    extensions = ", ".join(machine["extensions"])
    return f"Processor: {machine['processor']} ({extensions}).\nLibraries: {libraries}."


def main():
    results = json.loads((ROOT / "benchmarks/results/speed.json").read_text("utf-8"))
    files = {figure["file"] for figure in results["figures"]}
    texts = {name: tables(f for f in results["figures"] if f["file"] == name) for name in files}
    texts["machine"] = _machine(results["machine"])

    def filled(place):
        if place[2] not in texts:
            raise SystemExit(f"the results have nothing of test_{place[2]}.py")
        return f"{place[1]}\n{texts[place[2]]}\n\n{place[3]}"

    for page in sorted(ROOT.glob("docs/*/*.md")):
        page.write_text(PLACE.sub(filled, page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
