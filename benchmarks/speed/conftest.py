"""Times each contender on text that it has not seen, and keeps every figure with its rounds."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from statistics import median

import cpuinfo
import pytest
import torch

import nerloom
from nerloom.backends.torch import onednn
from nerloom.data.corpora import Corpus
from speed_tables import tables

FIGURES = []
END_OF_ARTICLE = b"</PubmedArticle>"
LIBRARIES = ("numpy", "onnxruntime", "spacy", "torch", "transformers")
EXTENSIONS = ("avx2", "avx512f", "avx512_vnni", "avx_vnni")
# A process forked from this large one would count this one's memory as its own.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu")
    parser.addoption("--bert", default="google-bert/bert-base-cased", help="A BERT-base model.")
    parser.addoption("--results", type=Path, help="A JSON file for the raw results.")
    parser.addoption("--pubmed", type=Path, help="A .xml.gz file of PubMed's baseline or updates.")
    parser.addoption("--records", type=int, help="Use only the first so many of that file.")
    parser.addoption("--release", type=Path, help="The `python` that has release ba059d9.")


@pytest.fixture(scope="session")
def device(request):
    return request.config.getoption("device")


@pytest.fixture(scope="session", autouse=True)
def cores(device):
    """All of them. The suite keeps to one for each thread, or nerloom's helper would use more."""
    every = sorted(os.sched_getaffinity(0))
    if device == "cpu":
        os.sched_setaffinity(0, every[: torch.get_num_threads()])
    return every


@pytest.fixture(scope="session")
def bert(request):
    return request.config.getoption("bert")


@pytest.fixture(scope="session")
def abstracts():
    """Those that `biomedical` was not trained on."""
    return [
        document.text
        for split in ("test", "dev")
        for name in ("bc5cdr-pubtator", "ncbi-disease-pubtator")
        for document in Corpus.find(name).read(split, nerloom.Reader())
    ]


@pytest.fixture(scope="session")
def sentences():
    """Documents of one sentence each, with their words and mentions."""
    return list(Corpus.find("ncbi-disease").read("test", nerloom.Reader()))


@pytest.fixture(scope="session")
def release(request):
    return request.config.getoption("release") or pytest.skip("needs --release")


@pytest.fixture(scope="session")
def pubmed(request, tmp_path_factory):
    path = request.config.getoption("pubmed") or pytest.skip("needs --pubmed")
    if not (size := request.config.getoption("records")):
        return path
    return next(parts_of(path, size, tmp_path_factory.mktemp("pubmed")))


@pytest.fixture
def pubmed_quarters(pubmed, tmp_path):
    """A folder with that file's articles in four files."""
    size = gzip.decompress(pubmed.read_bytes()).count(END_OF_ARTICLE) // 4
    (folder := tmp_path / "quarters").mkdir()
    assert len(list(islice(parts_of(pubmed, size, folder), 4))) == 4
    return folder


def parts_of(path, size, folder):
    """Writes files of so many articles each."""
    top, _, rest = gzip.decompress(path.read_bytes()).partition(b"<PubmedArticle>")
    articles = (b"<PubmedArticle>" + rest).split(END_OF_ARTICLE)[:-1]
    for start in range(0, len(articles), size):
        body = END_OF_ARTICLE.join([*articles[start : start + size], b"\n</PubmedArticleSet>\n"])
        (part := folder / f"{start}.xml.gz").write_bytes(gzip.compress(top + body, 6))
        yield part


@pytest.fixture(scope="session")
def measure():
    """Any numbers that a command prints, then its CPU seconds and its peak MB."""

    def run(*command):
        printed = subprocess.check_output([sys.executable, "-c", MEASURE, *command])
        return tuple(map(float, printed.split()))

    return run


@pytest.fixture
def measure_in_turns():
    """For long commands: what `measure` gives, and then the seconds on the clock.

    Each runs for its turn's seconds while the others are stopped, so a slow spell falls on all.
    """
    clocks = {}

    def take_turn(process, seconds):
        began = time.perf_counter()
        os.killpg(process.pid, signal.SIGCONT)
        try:
            assert process.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGSTOP)
        clocks[process] += time.perf_counter() - began

    def run(*turns):
        for seconds, command in turns:
            program = [sys.executable, "-c", MEASURE, *command]
            process = subprocess.Popen(program, stdout=subprocess.PIPE, process_group=0)
            clocks[process] = 0
            take_turn(process, seconds)
        while any(process.returncode is None for process in clocks):
            for process, (seconds, _) in zip(clocks, turns, strict=True):
                if process.returncode is None:
                    take_turn(process, seconds)
        return [(*map(float, p.communicate()[0].split()), clock) for p, clock in clocks.items()]

    yield run
    for process in clocks:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def record(request):
    """A group is a table. Its ratios are to the best figure named `peer: ...` or `base: ...`."""

    def keep(group, name, value, **raw):
        file = request.path.stem.removeprefix("test_")
        FIGURES.append({"file": file, "group": group, "name": name, "value": value, **raw})

    return keep


@pytest.fixture
def race(benchmark, record, device):
    """Gives `work` each input once. The first only warms it up, and the median round counts."""

    def run(group, name, work, inputs, size=lambda _: 1):
        def finished(item):
            work(item)
            if device == "cuda":
                torch.cuda.synchronize()

        rest = iter(inputs)
        finished(next(rest))
        benchmark.group = group
        benchmark.pedantic(finished, setup=lambda: ((next(rest),), {}), rounds=len(inputs) - 1)
        seconds = benchmark.stats.stats.data
        sizes = list(map(size, inputs[1:]))
        rate = median(done / took for done, took in zip(sizes, seconds, strict=True))
        rounds = [[done, round(took, 6)] for done, took in zip(sizes, seconds, strict=True)]
        record(group, name, rate, work_and_seconds=rounds)
        return rate

    return run


@pytest.fixture
def in_turns(record, device):
    """Like `race`, for contenders that take turns, so that a slow spell falls on them all."""

    def run(group, works, inputs, size):
        rounds = {name: [] for name in works}
        for item in inputs:
            for name, work in works.items():
                began = time.perf_counter()
                work(item)
                if device == "cuda":
                    torch.cuda.synchronize()
                rounds[name].append([size(item), round(time.perf_counter() - began, 6)])
        for name, (_, *counted) in rounds.items():
            rate = median(done / took for done, took in counted)
            record(group, name, rate, work_and_seconds=counted)

    return run


@pytest.fixture(scope="session")
def flops(device):
    """The machine's limit: its best rate on a large fp32 matrix product."""
    size = 2048
    matrix, fastest = torch.randn(size, size, device=device), float("inf")
    for _ in range(5):
        began = time.perf_counter()
        with onednn.fastest_on(device):
            torch.nn.functional.linear(matrix, matrix, None)[0, 0].item()
        fastest = min(fastest, time.perf_counter() - began)
    return 2 * size**3 / fastest


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("figures")
    terminalreporter.line(tables(FIGURES))
    if path := config.getoption("results"):
        processor = cpuinfo.get_cpu_info()
        machine = {
            "processor": processor["brand_raw"],
            "extensions": [name for name in EXTENSIONS if name in processor["flags"]],
            "device": config.getoption("device"),
            "threads": torch.get_num_threads(),
            "libraries": {name: version(name) for name in LIBRARIES},
        }
        # A run of some of the tests keeps the tables of the others.
        earlier = json.loads(path.read_text())["figures"] if path.exists() else []
        groups = {figure["group"] for figure in FIGURES}
        kept = [figure for figure in earlier if figure["group"] not in groups]
        lines = ",\n".join(map(json.dumps, [*FIGURES, *kept]))
        path.write_text(f'{{"machine": {json.dumps(machine)},\n"figures": [\n{lines}\n]}}\n')
