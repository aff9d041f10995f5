import os
import signal
import subprocess
import threading
import time

import pytest

import nerloom
from helpers import NERLOOM, ROOT, found, read, wait_until
from nerloom.jobs import bulk
from nerloom.jobs.pool import Pool
from nerloom.jobs.worker import Failure
from nerloom.model.segmenting import Segmenting

SAMPLE = read(ROOT / "core/nerloom/data/sample/train.jsonl")
NAMES = [f"{folder}/{number}.jsonl" for folder in "ab" for number in range(4)]


@pytest.fixture
def exported():
    return ROOT / "tests/release/a35f85e/export"


@pytest.fixture
def expected(exported, tmp_path):
    """Writes the inputs, and gives what each output must hold."""
    model, outputs = nerloom.load(exported), {}
    for index, name in enumerate(NAMES):
        texts = [document.text for document in SAMPLE[index::2]] * 3
        documents = [nerloom.Document(f"{name} {n}", text) for n, text in enumerate(texts)]
        nerloom.write(documents, tmp_path / "in" / name)
        outputs[f"{name}.jsonl"] = contents(model.tag(documents))
    return outputs


def contents(documents):
    return [(document.id, found(document)) for document in documents]


def written(out):
    files = [path for path in out.rglob("*") if path.is_file() and path.name != ".nerloom-job.json"]
    return {str(path.relative_to(out)): contents(read(path)) for path in files}


@pytest.mark.slow
def test_a_killed_job_resumes_with_nothing_lost_or_doubled(cli, exported, expected, tmp_path):
    command, out = ["tag", exported, "in", "-o", "out", "--jobs", "2"], tmp_path / "out"
    with subprocess.Popen([*NERLOOM, *command], start_new_session=True) as process:
        wait_until(lambda: list(out.rglob("[!.]*.jsonl")))
        os.killpg(process.pid, signal.SIGKILL)
    before = {path: path.stat().st_mtime_ns for path in out.rglob("[!.]*.jsonl")}
    assert 0 < len(before) < len(NAMES)
    assert cli(*command).status == 0
    assert written(out) == expected
    assert {path: path.stat().st_mtime_ns for path in before} == before

    assert "--overwrite" in cli(*command, "--min-score", 0.5).err


@pytest.mark.slow
def test_a_bad_file_stops_no_other(cli, file, exported, expected, tmp_path):
    file("in/bad.jsonl", '{"text": "gout"}\n{"text": \n')
    status, _, err = cli("tag", exported, "in", "-o", "out", "--jobs", 1)
    assert status == 2 and "bad.jsonl" in err and "1 file failed" in err
    assert written(tmp_path / "out") == expected


@pytest.mark.slow
def test_a_cluster_gives_the_same_files(cli, exported, expected, tmp_path):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        address = cluster.scheduler_address
        assert cli("tag", exported, "in", "-o", "out", "--scheduler", address).status == 0
    assert written(tmp_path / "out") == expected


@pytest.mark.slow
def test_a_workers_threads_load_the_model_once_and_take_turns(cli, exported, expected, monkeypatch):
    from distributed import LocalCluster

    loads, busy, load, segment = [], threading.Lock(), bulk.load, Segmenting.__call__

    def alone(step, documents):
        assert busy.acquire(blocking=False)
        time.sleep(0.05)
        busy.release()
        return segment(step, documents)

    monkeypatch.setattr(bulk, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    monkeypatch.setattr(Segmenting, "__call__", alone)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, threads_per_worker=4, processes=False, **loopback) as cluster:
        status = cli("tag", exported, "in", "-o", "out", "--scheduler", cluster.scheduler_address)[
            0
        ]
    assert (status, len(loads)) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in/a/0.jsonl", "in/b/0.jsonl", "-o", "out"], "would both go to"),
        (["in", "-o", "in/out"], "inside the input"),
        (["in/a", "-o", "in/b"], "in use"),
        (["in"], "a folder for them"),
    ],
)
def test_no_output_lands_on_another_file(cli, file, exported, arguments, message):
    file("in/a/0.jsonl", "{}"), file("in/b/0.jsonl", "{}")
    assert message in cli("tag", exported, *arguments, "--jobs", 2).err


def test_a_killed_worker_costs_only_its_own_item():
    items = ["__import__('os')._exit(9)", "1 + 1", "2 + 2"]
    outcomes = dict(Pool(jobs=2, device="cpu").run(eval, items))
    assert isinstance(outcomes.pop(items[0]), Failure)
    assert outcomes == {"1 + 1": 2, "2 + 2": 4}
