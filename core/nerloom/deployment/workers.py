"""Shares a job's files out among processes, here or on a dask.distributed cluster."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.queues import SimpleQueue

from nerloom.deployment.bulk import Job, Outcome, Task
from nerloom.errors import NerloomError
from nerloom.machines import cluster, gpus, shares


def locally(job: Job, tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    context, jobs = multiprocessing.get_context("spawn"), min(jobs, len(tasks))
    free = context.SimpleQueue()
    on_gpus = job.device == "cuda" or (job.device == "auto" and shutil.which("nvidia-smi"))
    for share in shares(jobs, gpus() if on_gpus and jobs > 1 else []):
        free.put(share)
    others = set(context.active_children())
    with ProcessPoolExecutor(jobs, context, _start, (free,)) as pool:
        try:
            for future in as_completed([pool.submit(job.perform, task) for task in tasks]):
                yield future.result()
        except BrokenProcessPool:
            message = "a worker died, perhaps for want of memory. The same command goes on."
            raise NerloomError(message) from None
        finally:
            for worker in set(context.active_children()) - others:
                worker.kill()


def on_cluster(job: Job, tasks: Sequence[Task], address: str) -> Iterator[Outcome]:
    for task, outcome in cluster(address, job.perform, tasks):
        yield Outcome(task, error=outcome) if isinstance(outcome, str) else outcome


def _start(free: "SimpleQueue[Mapping[str, str]]") -> None:
    os.environ.update(free.get())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
