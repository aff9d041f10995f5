"""Where parallel work runs: on shares of this machine, or on a dask.distributed cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from nerloom.errors import NerloomError

Item = TypeVar("Item")
Result = TypeVar("Result")


def cluster(
    address: str, work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Result | str]]:
    """Each item as it ends, with its result, or else with the reason that it has none."""
    try:
        import distributed
    except ImportError:
        raise NerloomError('--scheduler needs dask: pip install "nerloom[cluster]"') from None
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise NerloomError(f"no dask scheduler answers at {address}: {error}") from None
    with client:
        futures = {client.submit(work, item, pure=False): item for item in items}
        for future in distributed.as_completed(futures):
            try:
                yield futures[future], future.result()
            except Exception as error:  # such as an item that has killed worker after worker
                yield futures[future], f"{type(error).__name__}: {error}"


def shares(jobs: int, gpus: Sequence[str]) -> list[dict[str, str]]:
    """The environment of each job: its part of the cores, and a GPU in turn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = os.environ.get("OMP_NUM_THREADS") or str(max((cores or 1) // jobs, 1))
    return [
        {"OMP_NUM_THREADS": threads}
        | ({"CUDA_VISIBLE_DEVICES": gpus[job % len(gpus)]} if gpus else {})
        for job in range(jobs)
    ]


def gpus() -> list[str]:
    import torch

    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else list(map(str, range(count))))[:count]
