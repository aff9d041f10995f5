"""The examples in the docs, run as they are written there."""

import json
import re
import shlex
import shutil

import pandas
import pytest

import nerloom
from helpers import ROOT, named, read

TUTORIALS = ROOT / "docs/tutorials"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (TUTORIALS / page).read_text("utf-8"), re.S)


def run_all(cli, block):
    outcomes = [cli(*shlex.split(line)[1:]) for line in block.splitlines()]
    assert [outcome.err for outcome in outcomes if outcome.status] == []
    return outcomes


def test_from_a_pubmed_export_to_counts_of_drugs_and_diseases(cli, tmp_path, capsys):
    shutil.copytree(ROOT / "examples/pubmed", tmp_path, dirs_exist_ok=True)
    (program,), (printed,) = blocks("pubmed.md", "python"), blocks("pubmed.md", "text")
    assert len(program.splitlines()) < 10
    exec(program, names := {})
    assert capsys.readouterr().out.split() == printed.split()

    run_all(cli, *blocks("pubmed.md", "sh"))
    table = pandas.read_parquet("mentions.parquet")
    table[["negated", "uncertain"]] = table[["negated", "uncertain"]].eq(True)
    pandas.testing.assert_frame_equal(table, names["mentions"])
    assert blocks("pubmed.md", "csv") == [(tmp_path / "ours.csv").read_text()]


@pytest.mark.slow
def test_from_brat_files_through_corrections_to_a_second_model(cli, file, tmp_path):
    shutil.copytree(ROOT / "examples/annotation", tmp_path, dirs_exist_ok=True)
    before, after = blocks("annotation.md", "sh")
    splitting, *_ = run_all(cli, before)
    assert splitting.out.split() == blocks("annotation.md", "console")[0].partition("\n")[2].split()

    # What Label Studio exports once each prediction is accepted, and one mention is added.
    tasks = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    for task in tasks:
        task["annotations"] = [{"result": list(task["predictions"][0]["result"])}]
    tasks[2]["annotations"][0]["result"].append(
        {"type": "labels", "value": {"start": 4, "end": 13, "labels": ["Disease"]}}
    )
    corrected = read(file("corrected.json", json.dumps(tasks)))
    assert [document.id for document in corrected] == ["note-11", "note-12", "note-13"]
    assert {("Heparin", "Chemical"), ("the runs ", "Disease")} <= set(named(*corrected))

    (training,) = run_all(cli, after)
    assert "trimmed white space from the ends of 1 mention" in training.err
    first, second = (nerloom.load(name).training["data_sha256"] for name in ("first", "second"))
    assert "files" in second and second["data"] == first["data"]
