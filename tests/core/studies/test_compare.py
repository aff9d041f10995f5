import base64
import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

import nerloom
from helpers import NERLOOM, ROOT, TINY_SPEC, read, wait_until
from nerloom.jobs.pool import Pool, shares

pytestmark = pytest.mark.slow

STUDY = {
    "base": TINY_SPEC,
    "vary": {"decoder": ["softmax", "crf"]},
    "set": {"training.epochs": 6, "training.checkpoint_minutes": 0},
    "data": ["sample"],
    "seeds": [0],
}
SAMPLE_TEST = ROOT / "core/nerloom/data/sample/test.jsonl"
HOSTILE = "=<script>$x_1$|[b]\\&\x1b"


@pytest.fixture(scope="module")
def finished(tmp_path_factory, runs_in_process):
    folder = tmp_path_factory.mktemp("study")
    (folder / "study.yaml").write_text(json.dumps(STUDY))
    with runs_in_process():
        assert nerloom.compare(folder / "study.yaml", folder / "out") == results(folder / "out")
    return folder / "out"


@pytest.fixture
def again(cli, file, finished, tmp_path, in_process):
    """Runs the study, with some changes, over a copy of the finished one."""
    shutil.copytree(finished, tmp_path / "out")

    def compare(**changes):
        return cli("compare", file("study.yaml", json.dumps(STUDY | changes)), "--out", "out")

    return compare


def results(out):
    return json.loads((out / "results.json").read_text())


def scores(out):
    return [(r["spec"], r["precision"], r["recall"], r["dev_f1"]) for r in results(out)["runs"]]


def training_in(out):
    return next(out.glob("runs/*/model/checkpoint.pt"), None)


def test_a_run_scores_what_training_by_hand_does(finished, tmp_path):
    model = nerloom.train(TINY_SPEC, "sample", out=tmp_path, overrides={"training.epochs": 6})
    softmax, crf = results(finished)["runs"]
    assert crf["f1"] == model.evaluate("sample").f1 > 0
    (comparison,) = results(finished)["comparisons"]
    low, high = comparison["interval"]
    assert low <= comparison["difference"] == pytest.approx(abs(crf["f1"] - softmax["f1"]))
    assert comparison["significant"] == (low > 0) and high >= comparison["difference"]
    assert not list(finished.glob("runs/*/model"))


def test_a_finished_study_trains_nothing(again, finished, tmp_path):
    status, _, err = again()
    assert status == 0 and "of which 0 to do" in err
    for name in ("results.json", "report.html"):
        assert (tmp_path / "out" / name).read_bytes() == (finished / name).read_bytes()


def test_a_widened_study_runs_only_what_is_new_and_outlives_a_failure(again, tmp_path):
    choices = {
        "broken": {"encoder": {"name": "transformer", "model": "./absent"}},
        "crf": {},
        "on dev": {"training.train_on_dev": True, "training.epochs": 1},
    }
    status, _, err = again(vary={"model": choices})
    assert status == 1 and "3 runs, of which 2 to do" in err
    found = results(tmp_path / "out")
    assert [run["f1"] is None for run in found["runs"]] == [True, False, False]
    assert "cannot be loaded" in (tmp_path / "out/report.md").read_text()
    # The two that ran differ in their protocol, so they are not compared.
    assert (len(found["boards"]), found["comparisons"]) == (2, [])


def test_a_killed_study_resumes_to_the_same_scores(cli, file, finished, tmp_path, in_process):
    command = ["compare", file("study.yaml", json.dumps(STUDY)), "--out", "out"]
    with subprocess.Popen([*NERLOOM, *command], start_new_session=True) as process:
        wait_until(lambda: training_in(tmp_path / "out"))
        os.killpg(process.pid, signal.SIGKILL)
    status, _, err = cli(*command)
    assert status == 0 and "resuming" in err
    assert scores(tmp_path / "out") == scores(finished)


def test_a_cluster_outlives_a_killed_worker(cli, file, finished, tmp_path):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    study, out = file("study.yaml", json.dumps(STUDY | {"vary": {}})), tmp_path / "out"
    with LocalCluster(n_workers=0, protocol="tcp", **loopback) as cluster:
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        worker += ["--no-nanny", "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(worker) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            assert Pool(scheduler=address).capacity() == 2
            with ThreadPoolExecutor() as thread:
                killed = thread.submit(kill_the_worker_that_trains, out, workers)
                assert cli("compare", study, "--out", out, "--scheduler", address).status == 0
        finally:
            for process in workers:
                process.kill()
                process.wait()
    assert "resuming" in (killed.result() / "log.txt").read_text()
    assert scores(out)[0][1:] == scores(finished)[1][1:]


def kill_the_worker_that_trains(out, workers):
    import psutil

    folder = wait_until(lambda: training_in(out)).parent.parent
    for worker in workers:
        if any(str(folder) in child.cmdline() for child in psutil.Process(worker.pid).children()):
            worker.kill()
    return folder


def test_another_tool_joins_as_a_row_beside_the_baselines(again, tmp_path):
    again(predictions=[{"name": "oracle", "corpus": "sample", "files": str(SAMPLE_TEST)}])
    (board,) = results(tmp_path / "out")["boards"]
    assert {cell["name"]: cell["f1"] for cell in board["cells"]}["oracle"] == 1
    assert len(results(tmp_path / "out")["comparisons"]) == 3

    nerloom.write(read(SAMPLE_TEST), tmp_path / "test.conll")
    rows = [line for line in (tmp_path / "test.conll").read_text().splitlines() if "\t" in line]
    tags = [row.split("\t")[1] for row in rows if "DOCSTART" not in row]
    assert board["floors"]["all_o_token_accuracy"] == pytest.approx(tags.count("O") / len(tags))


def test_names_stay_text_in_every_report(again, tmp_path):
    again(predictions=[{"name": HOSTILE, "corpus": "sample", "files": str(SAMPLE_TEST)}])
    page, markdown, latex = (
        (tmp_path / f"out/report.{suffix}").read_text("utf-8") for suffix in ("html", "md", "tex")
    )
    assert "<script" not in page and "=&lt;script&gt;$x_1$" in page
    assert r"| =\<script\>\$x\_1\$\|\[b\]\\\&\\x1b |" in markdown
    assert r"=\ensuremath{<}script\ensuremath{>}\$x\_1\$\textbar{}{[}b]\textbackslash{}\&" in latex
    with (tmp_path / "out/results.csv").open() as table:
        assert any(row["system"].startswith("'=<script>") for row in csv.DictReader(table))

    sources = re.findall(r'src="(.*?)"', page)
    assert len(sources) == 4 and all(source.startswith("data:") for source in sources)
    chart = ElementTree.fromstring(base64.b64decode(sources[0].partition(",")[2]))
    assert any(text.startswith("=<script>$x_1$") for text in chart.itertext())


def test_jobs_share_out_the_cores_and_take_gpus_in_turn(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(12), raising=False)
    assert shares(3, ["4", "5"]) == [
        {"OMP_NUM_THREADS": "4", "CUDA_VISIBLE_DEVICES": gpu} for gpu in "454"
    ]
