"""Tags many files, each to an output of its own. An output is whole or absent, so a job resumes."""

import logging
import os
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from nerloom import collector
from nerloom.backends.loading import load
from nerloom.contracts.component import Options
from nerloom.data.reading import PathName, Reader, build_format, file_ids
from nerloom.data.writing import Output, Writer
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import OutputFolder
from nerloom.files.storage import atomic, is_inside, remove
from nerloom.jobs.ledger import LAYOUT, Ledger, Task, size_of
from nerloom.jobs.pool import Pool
from nerloom.jobs.streams import noting_mentions
from nerloom.jobs.worker import Failure
from nerloom.model import folder
from nerloom.model.model import Model
from nerloom.model.pipeline import labels_of
from nerloom.model.steps import Filter
from nerloom.specs.fingerprint import Fingerprint, content_hash, fingerprint
from nerloom.specs.spec import Choice

SECONDS_BETWEEN_REPORTS = 10
SMALL_FILE = 20_000  # bytes
LEAST_BATCHES, LARGEST_BATCH = 32, 100

Outcomes = Generator[tuple[Task, str | None], None, None]
"""Each task, and why it failed if it did."""

# A dask worker's threads would each load the model, and then share a parser that cannot be shared.
_one_at_a_time = threading.Lock()


def tag_each(
    model: PathName,
    inputs: Sequence[str],
    output: Output,
    reader: Reader,
    pool: Pool,
    **loading: Any,
) -> None:
    """`output` names a folder, and `loading` has the arguments of `nerloom.load`."""
    if output.path == "-" or "-" in inputs:
        raise NerloomError("--jobs and --scheduler take files, and a folder for them with -o.")
    if reader.format:  # so that a typo is one message, not one for each file
        build_format(reader.format, reader.options, reader.registry)
    reading = {field.name: getattr(reader, field.name) for field in fields(reader) if field.repr}
    written = Output("", output.format or "jsonl", output.options)
    job = Job(uuid4().hex, folder.find(model).resolve(), loading, reading, written, pool.device)
    out = Path(output.path).resolve()
    ending = "".join(Writer(written, reader.registry).format.suffixes[:1])
    tasks, ledger = _tasks(inputs, reader, out, ending), Ledger(out, job.settings(reader), reader)
    with OutputFolder(out, LAYOUT).claimed(), ledger.opened(tasks, output.overwrite) as left:
        _report(_outcomes(job, left, pool), ledger, len(left))


@dataclass(frozen=True)
class Job:
    """What a worker is sent with each batch of files."""

    id: str
    model: Path
    loading: Mapping[str, Any]
    reading: Mapping[str, Any]
    output: Output
    device: str

    def __hash__(self) -> int:
        return hash(self.id)

    def tag(self, batch: Sequence[Task]) -> list[str]:
        """Runs in a worker, and returns the warnings that would otherwise go unseen."""
        with _one_at_a_time, collector.seldom(), closing(_Warnings()) as warnings:
            reader, model, writer = _set_up(self)

            def read(task: Task) -> Iterator[Document]:
                warnings.prefix, ids = f"{task.source}: ", {task.source: task.id} if task.id else {}
                return noting_mentions(reader.read_files(reader.files(task.source), ids=ids))

            parts: Sequence[Iterable[Document]]
            if len(batch) == 1:  # of any size, so it is streamed
                parts = [model.stream(read(batch[0]))]
            else:
                given = [list(read(task)) for task in batch]
                warnings.prefix, tagged = "", iter(model.tag(chain(*given)))
                parts = [list(islice(tagged, len(part))) for part in given]
            for task, part in zip(batch, parts, strict=True):
                warnings.prefix = f"{task.source}: "
                with atomic(task.target, sync=False) as draft:  # the ledger knows its size
                    writer.fill(draft, part)
                    if draft.is_dir():  # a rename replaces no folder
                        remove(task.target)
            return warnings.lines

    def settings(self, reader: Reader) -> Fingerprint:
        """All but the input that decides an output."""
        saved, registry = folder.SavedModel.open(self.model), reader.registry
        spec = saved.spec(registry, self.loading["overrides"], self.loading["vocabulary"])
        builder = saved.builder(spec)
        labels = [*builder.labels, *labels_of([*map(builder.build, spec.of_kind("refiner"))])]
        given = {field.name: self.loading[field.name] for field in fields(Filter)}
        last = Filter(**saved.filter(**given)).among(labels)
        return fingerprint(
            [*spec.pipeline(), *(Choice("", e, Options()) for e in registry.entries("format"))],
            saved=[choice.slot for choice in spec.stages()],
            **{**self.loading, **asdict(last)},
            reading={key: self.reading[key] for key in ("format", "options", "encoding")},
            format=self.output.format,
            options=self.output.options,
            checksum=saved.checksum(),
            model=content_hash(self.model / name for name in folder.MODEL_FILES),
        )


@lru_cache(maxsize=1)
def _set_up(job: Job) -> tuple[Reader, Model, Writer]:
    """Once in each worker."""
    reader = Reader(**job.reading)
    model = load(job.model, device=job.device, registry=reader.registry, **job.loading)
    writer = Writer(job.output, reader.registry)
    return reader, model.with_parses() if writer.format.writes_parses else model, writer


def _tasks(inputs: Sequence[str], reader: Reader, out: Path, ending: str) -> list[Task]:
    sources: dict[Path, Path] = {}
    for name in inputs:
        root = Path(name)
        if is_inside(out, root):
            raise NerloomError(f"{out}: this is inside the input {name}. Name another with -o.")
        is_folder = root.is_dir()
        # A broken link fails as its own task.
        for file in [root] if root.is_symlink() and not is_folder else reader.files(name):
            target = out / f"{file.relative_to(root) if is_folder else file.name}{ending}"
            if target in sources:
                raise NerloomError(
                    f"{sources[target]} and {file} would both go to {target}. "
                    "Give each once, or give the folder that holds both."
                )
            sources[target] = file
    if both := sources.keys() & {Path(os.path.realpath(name)) for name in inputs}:
        raise NerloomError(f"{min(both)}: this is an input, and an output too. Leave it out.")
    ids = file_ids(list(sources.values()))
    return [Task(file.absolute(), target, ids.get(file)) for target, file in sources.items()]


def _outcomes(job: Job, tasks: Sequence[Task], pool: Pool) -> Outcomes:
    """Large files go first. Small ones share a batch, and are tried alone if that fails."""
    small = [task for task in tasks if size_of(task.source) < SMALL_FILE]
    large = sorted(set(tasks) - set(small), key=lambda task: -size_of(task.source))
    step = min(len(small) // LEAST_BATCHES + 1, LARGEST_BATCH)
    batches = [[task] for task in large] + [small[n : n + step] for n in range(0, len(small), step)]
    while batches:
        again = []
        for batch, outcome in pool.run(job.tag, batches):
            if not isinstance(outcome, Failure):
                for warning in outcome:
                    log.warning(warning)
                yield from ((task, None) for task in batch)
            elif len(batch) == 1:
                yield batch[0], outcome.reason
            else:
                again += [[task] for task in batch]
        batches = again


def _report(outcomes: Outcomes, ledger: Ledger, total: int) -> None:
    shown = time.monotonic()
    with closing(outcomes):
        for count, (task, failure) in enumerate(outcomes, 1):
            if failure is None:
                ledger.finish(task)
            else:
                ledger.failures += 1
                log.error(failure if str(task.source) in failure else f"{task.source}: {failure}")
            if count == total or time.monotonic() - shown > SECONDS_BETWEEN_REPORTS:
                ledger.save()
                shown = time.monotonic()
                log.info(f"tagged {count - ledger.failures:,} of {plural(total, 'file')}")
    if failed := ledger.failures:
        raise NerloomError(f"{plural(failed, 'file')} failed. The same command tries again.")


class _Warnings(logging.Handler):
    """Collects the log's warnings until it is closed."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.prefix, self.lines = "", list[str]()
        log.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(self.prefix + record.getMessage())

    def close(self) -> None:
        log.removeHandler(self)
