"""`nerloom serve` with 32 clients, each sending one text a request, against `nerloom tag`."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, cycle, islice

import psutil
import pytest

import nerloom
from helpers import NERLOOM, found
from served import in_process

MODEL = "biomedical"
CLIENTS = 32
REQUESTS = 20_000
WARM_UP = 100


@contextmanager
def on(cores):
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def command_line(texts, folder):
    """The seconds that it takes, and its documents."""
    source, out = folder / "in.jsonl", folder / "out.jsonl"
    documents = (nerloom.Document(str(number), text) for number, text in enumerate(texts))
    nerloom.write(documents, source, overwrite=True)
    began = time.perf_counter()
    subprocess.run([*NERLOOM, "tag", MODEL, source, "-o", out, "--overwrite"], check=True)
    return time.perf_counter() - began, list(nerloom.read(out))


def post_all(client, texts):
    """The seconds that it takes, and the mentions of each text."""
    waiting, bodies = enumerate(texts), {}

    def keep_asking(_):
        with client.connect() as connection:
            for number, text in waiting:
                connection.request("POST", "/tag", json.dumps({"texts": [text]}).encode())
                bodies[number] = connection.getresponse().read()

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(keep_asking, range(CLIENTS)))
    took = time.perf_counter() - began
    documents = (json.loads(bodies[number])["documents"][0] for number in range(len(texts)))
    return took, [[(e["start"], e["end"], e["label"]) for e in d["entities"]] for d in documents]


@pytest.mark.parametrize("unit", ["abstracts", "sentences"])
def test_server(record, unit, abstracts, cores, tmp_path):
    """Both have one core, and neither's start-up counts. The clients have another core."""
    if unit == "abstracts":
        source, count = abstracts, 3000
    else:
        source, count = [s for text in abstracts for s in text.split(". ")], REQUESTS
    # Each has a word not seen before, as real traffic keeps having.
    texts = [f"{text} (X{n})" for n, text in enumerate(islice(cycle(source), WARM_UP + count))]
    start_up = min(command_line(texts[:WARM_UP], tmp_path)[0] for _ in range(2))
    whole, expected = command_line(texts, tmp_path)

    rounds, memory = [], {}
    with in_process(MODEL) as (process, client), on(cores[-1:]):
        post_all(client, texts[:WARM_UP])
        for sent in range(0, count, step := count // 4):
            rounds.append(post_all(client, texts[WARM_UP + sent :][:step]))
            memory[sent + step] = psutil.Process(process.pid).memory_info().rss / 2**20
    seconds, mentions = zip(*rounds, strict=True)
    assert list(chain(*mentions)) == list(map(found, expected[WARM_UP:]))

    group = f"Serving: {unit} a second"
    record(group, "peer: nerloom tag, from a file", count / (whole - start_up))
    record(group, f"{CLIENTS} clients, one text a request", count / sum(seconds))
    if count == REQUESTS:
        for sent, megabytes in memory.items():
            name = "peer: " * (sent == step) + f"after {sent:,} requests"
            record("Serving: resident MB", name, megabytes)
