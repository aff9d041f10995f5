"""What linking costs: opening the index, tagging with ids, and compiling a terminology."""

import random
import string
import sys
from itertools import product
from statistics import median
from subprocess import check_output

import pytest

import nerloom

IMPORT = ("", "import onnxruntime")
OPEN = ("from nerloom_terminology.index import store", "store.bundled()")
COMPILE = (
    "from pathlib import Path; from nerloom_terminology.index import store",
    "store.compiled({'Thing': [Path(sys.argv[1])]})",
)
TAG = (
    "import nerloom; model = nerloom.load(sys.argv[1], overrides=sys.argv[3:])",
    "for _ in model.stream(open(sys.argv[2])): pass",
)
LINKERS = {
    "biomedical": {"base: without ids": "null", "with ids": "dictionary"},
    "biomedical-full": {"base: without ids": "null", "with ids": None},
}


def measured(program, *arguments):
    """The seconds that its second line takes in a new process, and that one's peak in MB."""
    setup, timed = program
    script = [
        "import re, sys, time",
        setup,
        "began = time.perf_counter()",
        timed,
        "seconds = time.perf_counter() - began",
        "print(seconds, re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])",
    ]
    seconds, peak = check_output([sys.executable, "-c", "\n".join(script), *arguments]).split()
    return float(seconds), int(peak) / 1000


def n_words(texts):
    return sum(len(text.split()) for text in texts)


def settings(linker):
    return [f"linker={linker}"] if linker else []


def test_opening(record):
    for name, program in {"peer: `import onnxruntime`": IMPORT, "The bundled index": OPEN}.items():
        _, *seconds = (measured(program)[0] for _ in range(6))
        record("Opening: seconds", name, median(seconds), seconds=seconds)


@pytest.mark.parametrize("name", LINKERS)
def test_tagging(in_turns, record, name, abstracts, tmp_path):
    (tmp_path / "texts").write_text("\n".join(abstracts), "utf-8")
    rounds = [abstracts[n::6] for n in range(6)]
    works = {
        title: nerloom.load(name, overrides=settings(linker)).tag
        for title, linker in LINKERS[name].items()
    }
    in_turns(f"`{name}`: relative speed", works, rounds, n_words)
    for title, linker in LINKERS[name].items():
        _, peak = measured(TAG, name, tmp_path / "texts", *settings(linker))
        record("Tagging: peak MB", f"`{name}` {title.removeprefix('base: ')}", peak)


def write_names(path, n_names):
    """Made-up names of one to four words, two to a concept."""
    rng = random.Random(0)
    lengths = rng.choices(range(3, 12), k=n_names // 5)
    words = ["".join(rng.choices(string.ascii_lowercase, k=length)) for length in lengths]
    names = (" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(n_names))
    rows = (f"T:{number // 2}\t{name}\n" for number, name in enumerate(names))
    path.write_text("id\tname\n" + "".join(rows))


def test_compiling(record, tmp_path, monkeypatch):
    """The two sizes take turns, three times."""
    rounds = {100_000: [], 1_000_000: []}
    for n_names in rounds:
        write_names(tmp_path / f"{n_names}.tsv", n_names)
    for turn, n_names in product(range(3), rounds):
        monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / f"cache-{turn}"))
        rounds[n_names].append(measured(COMPILE, tmp_path / f"{n_names}.tsv"))
    for base, n_names in zip(["base: ", ""], rounds, strict=True):
        seconds, peaks = zip(*rounds[n_names], strict=True)
        record("Compiling: seconds", f"{base}{n_names:,} names", median(seconds), seconds=seconds)
        record("Compiling: peak MB", f"{n_names:,} names", max(peaks))
