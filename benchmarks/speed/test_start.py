"""From a new process to the first tagged sentence."""

import os
import subprocess
import sys
import time
from statistics import median

import pytest

GROUP = "Start-up: seconds"
TEXT = "Heparin was given for gout in a woman with a BRCA1 mutation."
LIBRARIES = (
    "import gc; gc.disable(); import importlib.metadata, marisa_trie, numpy, onnxruntime, pluggy, "
    "pydantic.main, pydantic.fields, regex, ruamel.yaml, tokenizers, typer; gc.freeze()"
)


@pytest.fixture
def in_new_processes(record, tmp_path):
    # With compiled bytecode, as pip leaves it. The first round writes it, and does not count.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}

    def seconds_of(command):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=environment)
        return round(time.perf_counter() - began, 4)

    def run(group, commands):
        _, *rounds = ([seconds_of(command) for command in commands.values()] for _ in range(8))
        for name, seconds in zip(commands, zip(*rounds, strict=True), strict=True):
            record(group, name, median(seconds), seconds=seconds)

    return run


def test_against_the_release(in_new_processes, release):
    pythons = {"base: release ba059d9": release, "this version": sys.executable}
    commands = {name: [python, *tagging("biomedical-full")] for name, python in pythons.items()}
    commands["importing its libraries alone, as the limit"] = [sys.executable, "-c", LIBRARIES]
    in_new_processes("`nerloom tag biomedical-full --text`: seconds", commands)


def test_first_sentence(in_new_processes):
    commands = {
        "`import onnxruntime`": ["-c", "import onnxruntime"],
        "`nerloom tag biomedical --text`": tagging("biomedical"),
        "`nerloom --help`": ["-m", "nerloom", "--help"],
    }
    in_new_processes(GROUP, {name: [sys.executable, *rest] for name, rest in commands.items()})


def tagging(model):
    return ["-m", "nerloom", "tag", model, "--text", TEXT]
