"""Times each contender on text that it has not seen, and prints the ratios at the end."""

import os
import time
from collections import defaultdict

import pytest
import torch

import nerloom
from nerloom.data.corpora import Corpus
from nerloom.model import onednn

RATES = defaultdict(dict)
"""By group and contender. The best one whose name starts with PEER is the group's yardstick."""
PEER = "peer"


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu")
    parser.addoption("--bert", default="google-bert/bert-base-cased", help="A BERT-base model.")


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


@pytest.fixture
def record():
    return lambda group, name, rate: RATES[group].update({name: rate})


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
        rates = sorted(size(item) / took for item, took in zip(inputs[1:], seconds, strict=True))
        record(group, name, rate := rates[len(rates) // 2])
        return rate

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


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section(f"ratios, OMP_NUM_THREADS={os.environ.get('OMP_NUM_THREADS')}")
    for group, rates in RATES.items():
        terminalreporter.line(group)
        peer = max((rate for name, rate in rates.items() if name.startswith(PEER)), default=None)
        for name, rate in rates.items():
            ratio = f"{rate / peer:8.2f}x" if peer else ""
            terminalreporter.line(f"  {name:52}{rate:14,.2f}{ratio}")
