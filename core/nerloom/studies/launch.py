"""Starts the runs, here or on a dask.distributed cluster that shares the study's folder."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue

from nerloom.errors import NerloomError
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
        for share in shares(jobs, _gpus() if jobs > 1 and self.device != "cpu" else []):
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
        try:
            import distributed
        except ImportError:
            raise NerloomError('--scheduler needs dask: pip install "nerloom[cluster]"') from None
        try:
            client = distributed.Client(address)
        except (OSError, ValueError) as error:
            raise NerloomError(f"no dask scheduler answers at {address}: {error}") from None
        with client:
            futures = {client.submit(self.launch, f, {}, [], pure=False): f for f in folders}
            for future in distributed.as_completed(futures):
                try:
                    yield future.result()
                except Exception as error:  # such as a run that has killed worker after worker
                    yield futures[future], f"{type(error).__name__}: {error}"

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


def shares(jobs: int, gpus: Sequence[str]) -> list[dict[str, str]]:
    """The environment of each job: its part of the cores, and a GPU in turn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = os.environ.get("OMP_NUM_THREADS") or str(max((cores or 1) // jobs, 1))
    return [
        {"OMP_NUM_THREADS": threads}
        | ({"CUDA_VISIBLE_DEVICES": gpus[job % len(gpus)]} if gpus else {})
        for job in range(jobs)
    ]


def _gpus() -> list[str]:
    import torch

    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else list(map(str, range(count))))[:count]
