"""`biomedical` from the command line, start-up included."""

import subprocess
import sys
import time
from itertools import cycle, islice

import pytest

import nerloom

TAG = [sys.executable, "-m", "nerloom", "tag", "biomedical"]


def many(abstracts, start, stop):
    """No two are the same, and each has five new words, as a real collection keeps having."""
    for number, text in islice(enumerate(cycle(abstracts)), start, stop):
        names = ", ".join(f"{letter}{number}" for letter in "ABCDE")
        yield nerloom.Document(str(number), f"{text} We also studied {names}.")


@pytest.mark.parametrize("jobs", [1, 2])
def test_workers(record, jobs, cores, abstracts, tmp_path):
    for start in range(0, 6000, 1000):
        nerloom.write(many(abstracts, start, start + 1000), tmp_path / f"in/{start}.jsonl")
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores[:jobs])), *TAG]
    began = time.perf_counter()
    subprocess.run([*pinned, tmp_path / "in", "-o", tmp_path / "out", f"--jobs={jobs}"], check=True)
    name = "base: one worker on one core" if jobs == 1 else "two workers on two cores"
    record("Six files: abstracts a second", name, 6000 / (time.perf_counter() - began))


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
