"""The table that papers print, and the matrix of pairs."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import nerloom
from browsing import check_on_a_phone, colours
from helpers import ROOT, read, run
from nerloom.cli import main

RELEASED = ROOT / "tests/release/a35f85e"
ODD = '[β=0.9] 50%_#1 & "naïve" 中 ~^\\{}'
LONG = "a system whose name goes on " * 6 + "and ends here"


def study_with(folder, tools, **more):
    """A finished study, beside tools that miss the mentions of so many documents in each seed."""
    shutil.copytree(RELEASED / "study", folder / "out")
    gold = read(ROOT / "core/nerloom/data/sample/test.jsonl")
    for missed in {missed for seeds in tools.values() for missed in seeds}:
        found = [replace(d, entities=()) for d in gold[:missed]] + gold[missed:]
        nerloom.write(found, folder / f"{missed}.jsonl")
    rows = [
        {"name": name, "corpus": "sample", "files": [f"{missed}.jsonl" for missed in seeds]}
        for name, seeds in tools.items()
    ]
    study = json.loads((RELEASED / "study.yaml").read_text()) | {"predictions": rows, **more}
    (folder / "study.yaml").write_text(json.dumps(study))
    with pytest.raises(SystemExit, match="0"):
        main(["compare", str(folder / "study.yaml"), "--out", str(folder / "out")])
    return folder / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    tools = {"oracle": [0, 0], "close": [1, 1], ODD: [-2, -2], LONG: [1, -1], "once": [-2]}
    published = [{"name": "BigNet", "protocol": "with dev", "scores": {"sample": 91.23}}]
    return study_with(tmp_path_factory.mktemp("study"), tools, published=published)


@pytest.fixture
def reports(out):
    return lambda suffix: (out / f"report.{suffix}").read_text("utf-8")


def test_the_summary_has_the_best_in_bold_and_marks_what_is_surely_below_it(reports):
    rows = reports("md").split("## Summary")[1].split("##")[0].splitlines()
    cells = {row.split(" | ")[0][2:]: row.split(" | ")[1] for row in rows if row.startswith("| ")}
    assert cells.pop("oracle") == "**100.0 ± 0.0**" and "†" not in cells["close"]
    assert next(f1 for name, f1 in cells.items() if "naïve" in name).endswith("†")
    assert cells["BigNet (published: with dev)"] == "91.2"
    assert "<b>100.0 ± 0.0</b>" in reports("html") and r"oracle & \textbf{100.0 $" in reports("tex")


def test_many_pairs_are_a_matrix(reports):
    matrix = reports("md").split("### Every pair")[1].split("###")[0]
    assert "| system | 2 | 3 | 4 | 5 | 6 | 7 |" in matrix
    assert matrix.count("+") == 7 * 6 / 2


def test_the_latex_compiles_with_no_package(out, file, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    shutil.copytree(out, tmp_path / "out")
    file("paper.tex", r"\documentclass{article}\begin{document}\input{out/report}\end{document}")
    assert "paper.pdf" in run(
        "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper", cwd=tmp_path
    )


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_the_verdict_comes_first_and_the_versions_last(reports, suffix):
    marks = ["“oracle”", "Summary", "Leaderboard", "Trained with"]
    assert sorted(marks, key=reports(suffix).index) == marks


def test_one_seed_is_never_called_significantly_below(reports):
    row = next(line for line in reports("md").splitlines() if line.startswith("| once |"))
    assert "†" not in row and "better than “once”" not in reports("md")


def test_an_interval_stays_within_what_two_scores_can_differ_by(out):
    comparisons = json.loads((out / "results.json").read_text())["comparisons"]
    edges = [edge for comparison in comparisons for edge in comparison["interval"]]
    assert (min(edges), max(edges)) == (-1, 1)


def test_a_long_name_is_whole_in_the_chart(reports):
    lines = [line.strip() for line in ElementTree.fromstring(reports("svg")).itertext()]
    assert LONG in " ".join(filter(None, lines)) and LONG not in lines


def test_the_page_has_the_shared_colours_and_reads_on_a_phone(out, page, tmp_path):
    nerloom.write(read(ROOT / "core/nerloom/data/sample/test.jsonl"), tmp_path / "gold.html")
    page.goto((tmp_path / "gold.html").as_uri())
    palette = colours(page)
    page.goto((out / "report.html").as_uri())
    assert colours(page) and colours(page).items() <= palette.items()
    check_on_a_phone(page)
    assert page.locator(".verdict").first.bounding_box()["y"] < 100
    assert page.get_by_role("cell", name=LONG, exact=True).first.bounding_box()["width"] > 150
