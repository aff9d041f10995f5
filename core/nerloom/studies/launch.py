"""Starts the runs, here or on a dask.distributed cluster that shares the study's folder."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from nerloom.machines import cluster, gpus, shares
from nerloom.studies import runs

Outcome = tuple[Path, str | None]
"""A run's folder, and why it failed if it did."""


@dataclass(frozen=True)
class Launcher:
    device: str
    keep_models: bool
    working_folder: Path = field(default_factory=Path.cwd)

    def locally(self, folders: Sequence[Path], jobs: int) -> Iterator[Outcome]:
        free = SimpleQueue[Mapping[str, str]]()
        for share in shares(jobs, gpus() if jobs > 1 and self.device != "cpu" else []):
            free.put(share)
        started: list[subprocess.Popen[bytes]] = []

        def on_a_share(folder: Path) -> Outcome:
            share = free.get()
            try:
                return self.launch(folder, share, started)
            finally:
                free.put(share)

        pool = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(on_a_share, folder) for folder in folders]):
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for process in started:
                process.kill()

    def on_cluster(self, folders: Sequence[Path], address: str) -> Iterator[Outcome]:
        for folder, outcome in cluster(
            address, partial(self.launch, share={}, started=[]), folders
        ):
            yield (folder, outcome) if isinstance(outcome, str) else outcome

    def launch(
        self, folder: Path, share: Mapping[str, str], started: list[subprocess.Popen[bytes]]
    ) -> Outcome:
        if not (folder / runs.TASK).exists():
            return folder, f"this worker cannot see {folder}. Give --out a shared folder."
        keep = "keep" if self.keep_models else "remove"
        command = [sys.executable, "-P", "-m", "nerloom.studies.worker", folder, self.device, keep]
        with (folder / runs.LOG).open("ab") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self.working_folder,
                env=os.environ | dict(share),
            )
        with process:
            started.append(process)
            status = process.wait()
        if (folder / runs.RESULT).exists():
            return folder, None
        if status < 0:
            return folder, f"killed by signal {-status}, perhaps for want of memory."
        return folder, (folder / runs.LOG).read_text("utf-8", "replace").strip().rpartition("\n")[2]
