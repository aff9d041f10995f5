"""From a new process to the first tagged sentence."""

import os
import subprocess
import sys
import time
from statistics import median

from nerloom.model.folder import BUNDLED

GROUP = "Start-up: seconds"
TEXT = "Heparin was given for gout in a woman with a BRCA1 mutation."


def test_first_sentence(record, tmp_path):
    # With compiled bytecode, as pip leaves it. The first round writes it, and does not count.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}

    def seconds_of(arguments):
        began = time.perf_counter()
        command = [sys.executable, *arguments]
        subprocess.run(command, check=True, capture_output=True, env=environment)
        return round(time.perf_counter() - began, 4)

    commands = {"`import onnxruntime`": ["-c", "import onnxruntime"]}
    for name in sorted(path.name for path in BUNDLED.iterdir()):
        commands[f"`nerloom tag {name}`"] = ["-m", "nerloom", "tag", name, "--text", TEXT]
        program = f"import nerloom; nerloom.load({name!r}).tag({TEXT!r})"
        commands[f"`{name}`, from Python"] = ["-c", program]
    commands["`nerloom --help`"] = ["-m", "nerloom", "--help"]
    _, *rounds = ([seconds_of(arguments) for arguments in commands.values()] for _ in range(8))
    for name, seconds in zip(commands, zip(*rounds, strict=True), strict=True):
        record(GROUP, name, median(seconds), seconds=seconds)
