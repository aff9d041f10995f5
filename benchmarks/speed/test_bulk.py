"""The bundled models from the command line, start-up included."""

import subprocess
import sys
import time
from itertools import cycle, islice

import pytest
from pyarrow import parquet

import nerloom

TAG = [sys.executable, "-m", "nerloom", "tag", "biomedical"]


def many(abstracts, start, stop):
    """No two are the same, and each has five new words, as a real collection keeps having."""
    for number, text in islice(enumerate(cycle(abstracts)), start, stop):
        names = ", ".join(f"{letter}{number}" for letter in "ABCDE")
        yield nerloom.Document(str(number), f"{text} We also studied {names}.")


def test_workers(record, measure_in_turns, cores, pubmed_quarters, tmp_path):
    """One worker's turns are twice as long, so that the two runs end at about the same time."""

    def tag(jobs):
        pinned = ["taskset", "--cpu-list", ",".join(map(str, cores[:jobs])), *TAG[:-1]]
        flags = ["-o", tmp_path / str(jobs), "--to", "parquet", f"--jobs={jobs}"]
        return [*pinned, "biomedical-full", pubmed_quarters, *flags]

    measured = measure_in_turns((2, tag(1)), (1, tag(2)))
    count = sum(parquet.read_metadata(file).num_rows for file in tmp_path.glob("2/*.parquet"))
    names = ["base: one worker on one core", "two workers on two cores"]
    for name, (*_, seconds) in zip(names, measured, strict=True):
        record("Four files of PubMed: articles a second", name, count / seconds, seconds=seconds)


@pytest.mark.parametrize(
    ("name", "count"), [("base: 2,000 abstracts", 2_000), ("20,000 abstracts", 20_000)]
)
def test_memory(record, measure, name, count, abstracts, tmp_path):
    nerloom.write(many(abstracts, 0, count), tmp_path / "in.jsonl")
    command = [*TAG, tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl"]
    record("Peak memory: MB", name, measure(*command)[-1])


def test_small_files(record, abstracts, tmp_path):
    (tmp_path / "in").mkdir()
    for document in many([text.partition(". ")[0][:200] for text in abstracts], 0, 1500):
        (tmp_path / f"in/{document.id}.txt").write_text(document.text, "utf-8")
    seconds = {}
    for name, flags in [
        ("base: one output", ["all.jsonl"]),
        ("an output each", ["out", "--jobs=1"]),
    ]:
        began = time.perf_counter()
        subprocess.run([*TAG, "in", "-o", *flags], check=True, cwd=tmp_path)
        seconds[name] = time.perf_counter() - began
        record("1,500 small files: seconds", name, seconds[name])
    assert seconds["an output each"] <= 3 * seconds["base: one output"]
