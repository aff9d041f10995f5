"""Other devices and platforms, by stand-ins that answer as the real ones do."""

import sys

import psutil
import pytest
import torch

from nerloom import NerloomError
from nerloom.model import devices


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
