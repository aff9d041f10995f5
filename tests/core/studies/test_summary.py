"""The table that papers print, and the matrix of pairs."""

import json
import shutil
from dataclasses import replace

import pytest

import nerloom
from helpers import ROOT, read, run

RELEASED = ROOT / "tests/release/a35f85e"
ODD = '[β=0.9] 50%_#1 & "naïve" 中 ~^\\{}'


@pytest.fixture
def reports(cli, file, tmp_path):
    """Of a finished study, beside tools that find all, nearly all, and few of the mentions."""
    shutil.copytree(RELEASED / "study", tmp_path / "out")
    gold = read(ROOT / "core/nerloom/data/sample/test.jsonl")
    tools = []
    for name, missed in {"oracle": 0, "close": 1, ODD: len(gold) - 2}.items():
        found = [replace(d, entities=()) for d in gold[:missed]] + gold[missed:]
        nerloom.write(found, tmp_path / f"{missed}.jsonl")
        tools.append({"name": name, "corpus": "sample", "files": f"{missed}.jsonl"})
    published = [{"name": "BigNet", "protocol": "with dev", "scores": {"sample": 91.23}}]
    study = json.loads((RELEASED / "study.yaml").read_text())
    study |= {"predictions": tools, "published": published}
    assert cli("compare", file("study.yaml", json.dumps(study)), "--out", "out").status == 0
    return lambda suffix: (tmp_path / f"out/report.{suffix}").read_text("utf-8")


def test_the_summary_has_the_best_in_bold_and_marks_what_is_surely_below_it(reports):
    rows = reports("md").split("## Summary")[1].split("##")[0].splitlines()
    cells = {row.split(" | ")[0][2:]: row.split(" | ")[1] for row in rows if row.startswith("| ")}
    assert cells.pop("oracle") == "**100.0**" and "†" not in cells["close"]
    assert next(f1 for name, f1 in cells.items() if "naïve" in name).endswith("†")
    assert cells["BigNet (published: with dev)"] == "91.2"
    assert "<b>100.0</b>" in reports("html") and r"oracle & \textbf{100.0} & 1" in reports("tex")


def test_many_pairs_are_a_matrix(reports):
    matrix = reports("md").split("### Every pair")[1].split("###")[0]
    assert "| system | 2 | 3 | 4 | 5 |" in matrix
    assert matrix.count("+") == 5 * 4 / 2


def test_the_latex_compiles_with_no_package(reports, file, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    file("paper.tex", r"\documentclass{article}\begin{document}\input{out/report}\end{document}")
    assert "paper.pdf" in run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper")
