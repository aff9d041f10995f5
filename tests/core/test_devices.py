"""Other devices and platforms, by stand-ins that answer as the real ones do."""

import gc
import os
import sys
import tomllib

import psutil
import pytest
import torch
from packaging.requirements import Requirement

import nerloom
from helpers import ROOT, found
from nerloom import NerloomError
from nerloom.backends.torch import devices
from nerloom.backends.torch.network import Network
from nerloom.jobs.worker import Worker
from nerloom.testing.corpus import tiny_corpus


def test_a_card_that_the_driver_cannot_serve_is_not_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.choose_device("auto").type != "cuda"
    with pytest.raises(NerloomError, match="no CUDA GPU"):
        devices.choose_device("cuda")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports no peak")
def test_peak_memory_needs_no_high_water_mark(file, monkeypatch):
    monkeypatch.setattr(devices, "STATUS", file("status", "Name:\tpython\nVmRSS:\t9000 kB\n"))
    assert 0.5 < devices.peak_memory(torch.device("cpu")) / psutil.Process().memory_info().rss < 100


def test_the_cpus_own_refusal_counts_as_out_of_memory():
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**60, dtype=torch.uint8)
    assert devices.is_out_of_memory(refusal.value)
    assert not devices.is_out_of_memory(RuntimeError("shapes cannot be multiplied"))


def on_a_small_mac(sentences, monkeypatch):
    scores = Network.scores

    def limited(self, batch):
        if len(batch.word_mask) > sentences:
            raise RuntimeError("MPS backend out of memory (MPS allocated: 9.00 GB)")
        return scores(self, batch)

    monkeypatch.setattr(Network, "scores", limited)


def test_tagging_on_mps_goes_on_in_smaller_batches(model, monkeypatch):
    expected = found(*model.tag(tiny_corpus()))
    on_a_small_mac(2, monkeypatch)
    assert found(*model.tag(tiny_corpus())) == expected


def test_a_sentence_too_large_to_tag_gets_a_message(cli, model_folder, monkeypatch):
    on_a_small_mac(0, monkeypatch)
    status, out, err = cli("tag", model_folder, "--text", "gout")
    assert (status, out) == (2, "") and "out of memory" in err and gc.isenabled()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_no_thread_of_a_worker_waits_on_stdin_while_it_works():
    """On Windows that hangs the import of NumPy. Here such a thread would take the byte."""
    work = (
        "[open('/proc/self/fd/0', 'wb', 0).write(b'x'), __import__('time').sleep(0.2),"
        "__import__('select').select([0], [], [], 0)[0]][-1]"
    )
    worker = Worker({})
    try:
        assert worker.call(eval, work) == [0]
    finally:
        worker.stop()


def test_onnxruntime_keeps_to_the_cores_that_the_process_has(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {4, 5, 6}, raising=False)
    session = nerloom.load("biomedical").network.session.session
    assert session.get_session_options().intra_op_num_threads == 3


def test_tokenizers_1_is_not_admitted():
    """It has no `no_padding`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = {r.name: r.specifier for r in map(Requirement, project["dependencies"])}
    assert "0.22.0" in ranges["tokenizers"] and "1.0.0" not in ranges["tokenizers"]
