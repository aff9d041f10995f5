"""Shares work out among processes, and gives each result as it comes."""

import os
import shutil
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from queue import SimpleQueue
from typing import Any, TypeVar

from nerloom.errors import NerloomError, how_to_install
from nerloom.jobs.worker import Failure, Worker, attempt

Item = TypeVar("Item")
Result = TypeVar("Result")
Results = Generator[tuple[Item, Result | Failure], None, None]


@dataclass(frozen=True)
class Pool:
    """So many processes on this machine, or else the workers of a dask scheduler."""

    jobs: int = 1
    scheduler: str | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.scheduler and self.jobs > 1:
            raise NerloomError("give either --jobs or --scheduler, not both.")

    def run(
        self, work: Callable[[Item], Result], items: Sequence[Item], *, isolated: bool = False
    ) -> Results[Item, Result]:
        """With `isolated`, each item gets a new process, whose memory and crash are its own."""
        if items and self.scheduler:
            remote = partial(_in_new_process if isolated else attempt, work)
            yield from _on_cluster(self.scheduler, remote, items)
        elif items:
            yield from self._locally(work, items, isolated)

    def capacity(self) -> int:
        """How many items can be at work at once, for now."""
        if not self.scheduler:
            return self.jobs
        with _client(self.scheduler) as client:
            return sum(client.nthreads().values())

    def _locally(
        self, work: Callable[[Item], Result], items: Sequence[Item], isolated: bool
    ) -> Results[Item, Result]:
        jobs = min(self.jobs, len(items))
        on_gpus = self.device == "cuda" or (self.device == "auto" and shutil.which("nvidia-smi"))
        workers = list(map(Worker, shares(jobs, _gpus() if on_gpus and jobs > 1 else [])))
        free = SimpleQueue[Worker]()
        for worker in workers:
            free.put(worker)

        def on_a_free_worker(item: Item) -> tuple[Item, Any]:
            worker = free.get()
            try:
                return item, worker.call(work, item, last=isolated)
            finally:
                free.put(worker)

        threads = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([threads.submit(on_a_free_worker, i) for i in items]):
                yield future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.stop()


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
    if not find_spec("torch"):  # the small install
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else list(map(str, range(count))))[:count]


def _in_new_process(work: Callable[[Any], Any], item: Any) -> Any:
    return Worker({}).call(work, item, last=True)


def _client(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise NerloomError(f"--scheduler needs dask. {how_to_install('cluster')}") from None
    try:
        return distributed.Client(address)
    except (OSError, ValueError) as error:
        raise NerloomError(f"no dask scheduler answers at {address}: {error}") from None


def _on_cluster(
    address: str, work: Callable[[Item], Any], items: Sequence[Item]
) -> Results[Item, Any]:
    with _client(address) as client:
        import distributed

        futures = {client.submit(work, item, pure=False): item for item in items}
        for future in distributed.as_completed(futures):
            try:
                yield futures[future], future.result()
            except Exception as error:  # such as an item that has killed worker after worker
                yield futures[future], Failure(f"{type(error).__name__}: {error}")
