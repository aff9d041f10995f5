"""The exported `biomedical` from the command line, start-up included."""

import subprocess
import sys
import time
from itertools import cycle, islice

import pytest

import nerloom

TAG = [sys.executable, "-m", "nerloom", "tag"]
# A process forked from this large one would count this one's memory as its own.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "biomedical"
    nerloom.export("biomedical", folder)
    return folder


def many(abstracts, start, stop):
    """No two are the same, and each has five new words, as a real collection keeps having."""
    for number, text in islice(enumerate(cycle(abstracts)), start, stop):
        names = ", ".join(f"{letter}{number}" for letter in "ABCDE")
        yield nerloom.Document(str(number), f"{text} We also studied {names}.")


def seconds(*command):
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


@pytest.mark.parametrize(("jobs", "n_cores"), [(1, 1), (1, 2), (2, 2)])
def test_workers(record, jobs, n_cores, cores, exported, abstracts, tmp_path):
    for start in range(0, 8000, 1000):
        nerloom.write(many(abstracts, start, start + 1000), tmp_path / f"in/{start}.jsonl")
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores[:n_cores])), *TAG]
    took = seconds(*pinned, exported, tmp_path / "in", "-o", tmp_path / "out", f"--jobs={jobs}")
    name = "peer: " * (n_cores == 1) + f"workers: {jobs}, cores: {n_cores}"
    record("Eight files: abstracts a second", name, 8000 / took)


@pytest.mark.parametrize("count", [10_000, 100_000])
def test_memory(record, count, exported, abstracts, tmp_path):
    nerloom.write(many(abstracts, 0, count), tmp_path / "in.jsonl")
    command = [*TAG, exported, tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl"]
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK, *command]))
    record("Peak memory: MB", "peer: " * (count == 10_000) + f"{count:,} abstracts", peak / 1024)


def test_first_sentence(record, exported):
    def median(*command):
        return sorted(seconds(*command) for _ in range(7))[3]

    group, importing = "Start-up: seconds", median(sys.executable, "-c", "import onnxruntime")
    record(group, "peer: 1.5 x importing onnxruntime, plus 0.5", 1.5 * importing + 0.5)
    record(group, "the first sentence", median(*TAG, exported, "--text", "Heparin for gout."))
