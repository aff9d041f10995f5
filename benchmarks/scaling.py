"""Time and peak memory on ten times the input, as ratios.

python benchmarks/scaling.py MODEL
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import nerloom
from nerloom.data.corpora import Corpus

REPEATS = 3


def work(model, source):
    """Tags a file, or only converts it. Start-up is left out, as it would flatter the ratio."""
    registry = nerloom.Registry()
    stream = nerloom.load(model, device="cpu").stream if model else iter
    for documents in ([nerloom.Document("warm-up", "Gout hurts.")], None):
        began = time.perf_counter()
        tagged = stream(documents or nerloom.read(source, registry=registry))
        nerloom.write(tagged, source.with_name("out.jsonl"), overwrite=True, registry=registry)
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(model, source):
    """The least of several runs, each in a new process."""
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(work, model, source).result() for _ in range(REPEATS)]
    return map(min, zip(*runs, strict=True))


def joined(documents, without=""):
    text = " ".join(document.text for document in documents)
    return [nerloom.Document("long", text.translate(str.maketrans("", "", without)))]


def main(model):
    abstracts = [
        document
        for name in ("bc5cdr-pubtator", "ncbi-disease-pubtator")
        for split in ("train", "dev", "test")
        for document in Corpus.find(name).read(split, nerloom.Reader())
    ]
    cases = {
        "tag 2,000 abstracts": (model, "pubtator", abstracts[:2000], list),
        "convert 2,000 abstracts": (None, "pubtator", abstracts[:2000], list),
        "tag one text of 1,000": (model, "jsonl", abstracts[:1000], joined),
        "the same with no full stop": (
            model,
            "jsonl",
            abstracts[:1000],
            lambda d: joined(d, ".\n"),
        ),
    }
    for name, (tagger, suffix, documents, shape) in cases.items():
        figures = []
        for part in (documents[::10], documents):
            with TemporaryDirectory() as folder:
                nerloom.write(shape(part), source := Path(folder, f"in.{suffix}"))
                figures.append([sum(len(d.text) for d in part), *measure(tagger, source)])
        size, seconds, memory = (large / small for small, large in zip(*figures, strict=True))
        print(f"{name}: {size:.1f}x the text, {seconds:.1f}x the time, {memory:.2f}x the memory")


if __name__ == "__main__":
    main(sys.argv[1])
