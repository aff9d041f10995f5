"""Tags many files, each to an output of its own. An output is whole or absent, so a job resumes."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.backends.loading import check_limits, load
from nerloom.contracts.component import Options
from nerloom.data.reading import Reader
from nerloom.data.writing import Writer, writable_format
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import OutputFolder
from nerloom.jobs.ledger import LAYOUT, Ledger, Task
from nerloom.jobs.pool import Pool
from nerloom.jobs.replacing import noting_mentions
from nerloom.jobs.worker import Failure
from nerloom.model import folder
from nerloom.model.model import Model
from nerloom.specs.fingerprint import Fingerprint, content_hash, digest, fingerprint
from nerloom.specs.spec import Choice

SECONDS_BETWEEN_LINES = 10

_models: dict[str, Model] = {}
"""The last model that this process loaded, by its job."""
# A dask worker's threads would each load the model, and then share a parser that cannot be shared.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class BulkJob:
    model: Path
    overrides: Sequence[str]
    min_score: float
    only: Sequence[str]
    reading: Mapping[str, Any]
    """The fields of a `Reader`."""
    format: str
    options: Mapping[str, Any]
    key: str = ""
    """Tells a worker whether the model that it holds is this job's."""
    device: str

    def run(self, inputs: Sequence[str], out: Path, overwrite: bool, pool: Pool) -> None:
        reader = Reader(**self.reading)
        ending = "".join(writable_format(self.format, self.options, reader.registry).suffixes[:1])
        settings = self._fingerprint(reader)
        tasks = list(_tasks(inputs, reader, out.resolve(), ending))
        with OutputFolder(out, LAYOUT).claimed():
            left = Ledger(out.resolve(), settings, reader).begin(tasks, overwrite)
            left.sort(key=lambda task: -task.source.stat().st_size)
            job = replace(self, key=digest([settings, self.device]))
            _report(pool.run(job.tag, left), len(left))

    def tag(self, task: Task) -> list[str]:
        """Runs in a worker, and returns the warnings that would otherwise go unseen."""
        with _one_at_a_time:
            reader, warnings = Reader(**self.reading), _Warnings()
            log.addHandler(warnings)
            try:
                writer = Writer(task.target, self.format, self.options, True, reader.registry)
                writer.write(self._loaded(reader).stream(noting_mentions(reader.read(task.source))))
            finally:
                log.removeHandler(warnings)
            return warnings.lines

    def _loaded(self, reader: Reader) -> Model:
        if self.key not in _models:
            _models.clear()
            _models[self.key] = load(
                self.model,
                device=self.device,
                overrides=self.overrides,
                min_score=self.min_score,
                only=self.only,
                registry=reader.registry,
            )
        return _models[self.key]

    def _fingerprint(self, reader: Reader) -> Fingerprint:
        manifest, registry = folder.read_manifest(self.model), reader.registry
        check_limits(self.min_score, self.only, manifest["labels"])
        spec = folder.respecify(self.model, manifest, self.overrides, registry)[0]
        formats = [Choice("", e, Options()) for e in registry.entries("format")]
        # Skipping invalid records alters no finished file.
        settings = asdict(self) | {"reading": {**self.reading, "skip_invalid": None}}
        del settings["device"], settings["key"]
        settings["checksum"] = folder.checksum(self.model)
        settings["model"] = content_hash(self.model / name for name in folder.MODEL_FILES)
        saved = [choice.slot for choice in spec.stages()]
        return fingerprint([*spec.pipeline(), *formats], saved, **settings)


def _tasks(inputs: Sequence[str], reader: Reader, out: Path, ending: str) -> Iterator[Task]:
    sources: dict[Path, Path] = {}
    for name in inputs:
        root = Path(name).resolve()
        if out.is_relative_to(root):
            raise NerloomError(f"{out}: this is inside the input {name}. Name another with -o.")
        for file in reader.files(name):
            inside = file.relative_to(name) if root.is_dir() else Path(file.name)
            target = out / f"{inside}{ending}"
            if target in sources:
                raise NerloomError(
                    f"{sources[target]} and {file} would both go to {target}. "
                    "Give each once, or give the folder that holds both."
                )
            sources[target] = file
            yield Task(file.absolute(), target)


def _report(results: Iterator[tuple[Task, list[str] | Failure]], total: int) -> None:
    failed, shown = 0, time.monotonic()
    for count, (task, result) in enumerate(results, 1):
        if isinstance(result, Failure):
            failed += 1
            named = str(task.source) in result.reason
            log.error(result.reason if named else f"{task.source}: {result.reason}")
        else:
            for warning in result:
                log.warning(f"{task.source}: {warning}")
        if count == total or time.monotonic() - shown > SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            log.info(f"tagged {count - failed:,} of {plural(total, 'file')}")
    if failed:
        raise NerloomError(f"{plural(failed, 'file')} failed. The same command tries again.")


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())
