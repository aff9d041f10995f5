"""One thread runs the model. The requests that arrive while it works are its next batch."""

import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Empty, Queue
from threading import Thread
from typing import NamedTuple

from nerloom.errors import NerloomError, log
from nerloom.integrations.serving.messages import TagRequest
from nerloom.model.pipeline import CHUNK_CHARACTERS

# The longest pause for a batch's clients to join the next: a share of its time, and in seconds.
PAUSE_SHARE, PAUSE_SECONDS = 0.25, 0.03


class _Job(NamedTuple):
    request: TagRequest
    answer: Future[bytes]


class Batcher:
    """A request that finds the model idle starts at once."""

    def __init__(self, tag: Callable[[Sequence[TagRequest]], list[bytes]], max_queue: int) -> None:
        self._tag = tag
        self._waiting: Queue[_Job] = Queue(max_queue)
        Thread(target=self._work, name="nerloom-model", daemon=True).start()

    def submit(self, request: TagRequest) -> Future[bytes]:
        """Raises `queue.Full` if too many wait already."""
        job = _Job(request, Future())
        self._waiting.put_nowait(job)
        return job.answer

    def _work(self) -> None:
        clients, deadline = 0, 0.0
        while True:
            batch = self._next_batch(clients, deadline)
            began = time.monotonic()
            answers = self._answers([job.request for job in batch])
            ended = time.monotonic()
            # Busy clients ask again as soon as they are answered. Without a pause they would
            # split into groups that take turns, and small batches are slow.
            clients = len(batch) + self._waiting.qsize()
            deadline = ended + min(PAUSE_SHARE * (ended - began), PAUSE_SECONDS)
            for job, answer in zip(batch, answers, strict=True):
                if isinstance(answer, bytes):
                    job.answer.set_result(answer)
                else:
                    job.answer.set_exception(answer)

    def _next_batch(self, clients: int, deadline: float) -> list[_Job]:
        """Those that wait, and up to the deadline others, until each client has asked."""
        batch: list[_Job] = []
        size = 0
        while size < CHUNK_CHARACTERS:
            pause = max(deadline - time.monotonic(), 0) if len(batch) < clients else 0
            try:
                job = self._waiting.get(timeout=pause if batch else None)
            except Empty:
                break
            if job.answer.set_running_or_notify_cancel():
                batch.append(job)
                size += sum(map(len, job.request.texts))
        return batch

    def _answers(self, requests: Sequence[TagRequest]) -> Sequence[bytes | NerloomError]:
        try:
            return self._tag(requests)
        except BaseException as error:  # a panic in a library written in Rust is no Exception
            if len(requests) == 1:
                return [_reported(error)]
        return [self._answers([request])[0] for request in requests]


def _reported(error: BaseException) -> NerloomError:
    """Logs the error's kind and place. Its message may quote the text, so it is left out."""
    kind, frame = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1]
    log.error(f"a request failed with {kind} at {frame.filename}:{frame.lineno}.")
    return NerloomError(f"the model failed on these texts ({kind}). `nerloom tag` says why.")
