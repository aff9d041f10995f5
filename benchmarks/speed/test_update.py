"""`biomedical-full` on a real file of PubMed, from `.xml.gz` to Parquet, as a whole process."""

import sys
from concurrent.futures import ThreadPoolExecutor

from pyarrow import parquet

SPEED, MEMORY = "PubMed to Parquet: articles a CPU second", "Peak memory of those runs: MB"
TIMING_THE_NETWORK = """
import atexit, time
from nerloom.backends.onnx.network import ExportedNetwork
from nerloom.cli import main

run, seconds = ExportedNetwork.run, []

def timed(network, batch):
    began = time.process_time()
    scores = run(network, batch)
    seconds.append(time.process_time() - began)
    return scores

ExportedNetwork.run = timed
atexit.register(lambda: print(sum(seconds)))
main()
"""


def test_tagging_to_parquet(record, measure, pubmed, release, cores, tmp_path):
    """The two run at once, each on its own core, so that a slow spell falls on both."""

    def tag(core, program, out):
        command = [*program, "tag", "biomedical-full", pubmed, "-o", tmp_path / out]
        measured = measure("taskset", "--cpu-list", str(core), *command)
        return parquet.read_metadata(tmp_path / out).num_rows, *measured

    with ThreadPoolExecutor() as threads:
        before = threads.submit(tag, cores[-1], [release, "-m", "nerloom"], "before.parquet")
        now = tag(cores[0], [sys.executable, "-c", TIMING_THE_NETWORK], "now.parquet")
    n_before, seconds_before, megabytes_before = before.result()
    n_now, in_network, seconds, megabytes = now
    for name, count, took in [
        (f"base: release ba059d9, {n_before:,} articles", n_before, seconds_before),
        (f"this version, {n_now:,} articles", n_now, seconds),
        ("its network alone, as the limit", n_now, in_network),
    ]:
        record(SPEED, name, count / took, articles=count, seconds=took)
    record(MEMORY, "base: release ba059d9", megabytes_before)
    record(MEMORY, "this version", megabytes)
