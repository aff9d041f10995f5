"""`nerloom serve` with 32 clients, each sending one text a request, against `nerloom tag`."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice

import psutil
import pytest

import nerloom
from helpers import NERLOOM, found
from served import in_process

MODEL = "biomedical"
CLIENTS = 32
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


def traffic(source, count, new_words):
    """Each text has words not seen before, as real traffic keeps having."""
    for number, text in enumerate(islice(cycle(source), count)):
        yield f"{text} ({', '.join(f'{letter}{number}' for letter in 'ABCDE'[:new_words])})"


def split(abstracts):
    return [sentence for text in abstracts for sentence in text.split(". ")]


@pytest.mark.parametrize(("unit", "count"), [("abstract", 3000), ("sentence", 10_000)])
def test_speed(record, unit, count, abstracts, cores, tmp_path):
    """Both have one core, and neither's start-up counts. The clients have another core."""
    texts = list(traffic(abstracts if unit == "abstract" else split(abstracts), WARM_UP + count, 1))
    start_up = min(command_line(texts[:WARM_UP], tmp_path)[0] for _ in range(2))
    whole, expected = command_line(texts, tmp_path)
    with in_process(MODEL) as (_, client), on(cores[-1:]):
        post_all(client, texts[:WARM_UP])
        took, mentions = post_all(client, texts[WARM_UP:])
    assert mentions == list(map(found, expected[WARM_UP:]))
    group = f"Serving: {unit}s a second"
    record(group, "base: `nerloom tag`, from a file", count / (whole - start_up))
    record(group, f"{CLIENTS} clients, one {unit} a request", count / took)


def test_memory(record, abstracts, cores):
    """The new words fill the model's bounded cache several times over."""
    texts, sent = list(traffic(split(abstracts), 20_000, 5)), 0
    with in_process(MODEL) as (process, client), on(cores[-1:]):
        for stop in (1000, 5000, 10_000, 15_000, 20_000):
            post_all(client, texts[sent:stop])
            sent, resident = stop, psutil.Process(process.pid).memory_info().rss / 2**20
            name = f"after {sent:,} requests"
            record("Serving: resident MB", f"base: {name}" if sent == 5000 else name, resident)
