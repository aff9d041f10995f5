"""`biomedical-full` on a real file of PubMed, from `.xml.gz` to Parquet, as a whole process."""

import sys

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


def test_tagging_to_parquet(record, measure_in_turns, pubmed, release, tmp_path):
    """The release's turns are longer, so that the two end at about the same time."""
    tag = ["tag", "biomedical-full", pubmed, "-o"]
    before, now = tmp_path / "before.parquet", tmp_path / "now.parquet"
    (seconds_before, megabytes_before, _), (in_network, seconds, megabytes, _) = measure_in_turns(
        (1.75, [release, "-m", "nerloom", *tag, before]),
        (1, [sys.executable, "-c", TIMING_THE_NETWORK, *tag, now]),
    )
    n_before, n_now = (parquet.read_metadata(file).num_rows for file in (before, now))
    for name, count, took in [
        (f"base: release ba059d9, {n_before:,} articles", n_before, seconds_before),
        (f"this version, {n_now:,} articles", n_now, seconds),
        ("its network alone, as the limit", n_now, in_network),
    ]:
        record(SPEED, name, count / took, articles=count, seconds=took)
    record(MEMORY, "base: release ba059d9", megabytes_before)
    record(MEMORY, "this version", megabytes)
