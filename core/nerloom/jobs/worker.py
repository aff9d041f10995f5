"""A process that does what its parent sends it, one piece of work at a time."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from nerloom.errors import NerloomError


class Failure(NamedTuple):
    """Why a piece of work has no result."""

    reason: str


class Worker:
    """Unlike those of loky and multiprocessing, it dies alone, ends with its parent, and can be
    started by a dask worker."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, work: Callable[[Any], Any], item: Any, last: bool = False) -> Any:
        """The result of `work(item)`, or a `Failure`. A process that has ended is started anew."""
        self.process = process = self.process or self._start(item)
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((work, item)))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError):
            self.stop()
            return Failure(f"its process died ({process.returncode}), perhaps out of memory.")
        finally:
            if last:
                self.stop()

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start(self, item: Any) -> subprocess.Popen[bytes]:
        # The last argument is only for people who list processes.
        command = [sys.executable, "-P", "-m", "nerloom.jobs", str(os.getpid()), str(item)[:1000]]
        environment = {**os.environ, **self.environment}
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)


def attempt(work: Callable[[Any], Any], item: Any) -> Any:
    try:
        return work(item)
    except (NerloomError, OSError) as error:
        return Failure(str(error))
    except Exception as error:
        traceback.print_exc()
        return Failure(f"{type(error).__name__}: {error}")


def serve(parent: psutil.Process) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed mixes with the results
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        results.write(pickle.dumps(attempt(*pickle.load(sys.stdin.buffer))))
        results.flush()


def _end_with(parent: psutil.Process) -> None:
    # Polled, since on Windows a thread that blocks on a pipe hangs the import of NumPy.
    with suppress(psutil.Error):
        while parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)
    os._exit(1)
