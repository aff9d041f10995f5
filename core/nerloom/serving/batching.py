"""One thread runs the model. The requests that arrive while it works are its next batch."""

import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Queue
from threading import Thread
from typing import NamedTuple

from nerloom.errors import NerloomError, log
from nerloom.model.pipeline import CHUNK_CHARACTERS
from nerloom.serving.messages import TagRequest


class _Job(NamedTuple):
    request: TagRequest
    answer: Future[bytes]


class Batcher:
    """Nothing waits for company: a lone request starts at once."""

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
        while True:
            self._answer(self._next_batch())

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        size = 0
        while not batch or (size < CHUNK_CHARACTERS and not self._waiting.empty()):
            job = self._waiting.get()
            if job.answer.set_running_or_notify_cancel():
                batch.append(job)
                size += sum(map(len, job.request.texts))
        return batch

    def _answer(self, batch: Sequence[_Job]) -> None:
        try:
            bodies = self._tag([job.request for job in batch])
        except BaseException as error:  # a panic in a library written in Rust is no Exception
            if len(batch) == 1:
                batch[0].answer.set_exception(_reported(error))
            else:
                for job in batch:
                    self._answer([job])
        else:
            for job, body in zip(batch, bodies, strict=True):
                job.answer.set_result(body)


def _reported(error: BaseException) -> NerloomError:
    """Logs the error's kind and place. Its message may quote the text, so it is left out."""
    kind, frame = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1]
    log.error(f"a request failed with {kind} at {frame.filename}:{frame.lineno}.")
    return NerloomError(f"the model failed on these texts ({kind}). `nerloom tag` says why.")
