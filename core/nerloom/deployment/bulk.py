"""Tags many files, each to an output of its own. An output is whole or absent, so a job resumes."""

import json
import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

from nerloom.data.reading import Reader
from nerloom.data.writing import Writer, writable_format
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, log, plural
from nerloom.model import folder
from nerloom.model.loading import check_min_score, load
from nerloom.model.model import Model
from nerloom.storage import PARTIAL, atomic, remove

RECORD = ".nerloom-job.json"

_models: dict[str, Model] = {}
"""The last model that this worker loaded, by its job."""


class Task(NamedTuple):
    source: Path
    target: Path


class Outcome(NamedTuple):
    task: Task
    warnings: Sequence[str] = ()
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Job:
    model: Path
    checksum: str
    overrides: Sequence[str]
    min_score: float
    reading: Mapping[str, Any]
    """The fields of a `Reader`."""
    format: str
    options: Mapping[str, Any]
    device: str

    @classmethod
    def of(
        cls,
        model: str,
        overrides: Sequence[str],
        min_score: float,
        device: str,
        reader: Reader,
        format: str,
        options: Mapping[str, Any],
    ) -> Self:
        """Faults that every file would meet show here, once."""
        path = folder.find(model).resolve()
        check_min_score(min_score)
        folder.respecify(path, folder.read_manifest(path), overrides, reader.registry)
        writable_format(format, options, reader.registry)
        return cls(
            model=path,
            checksum=folder.checksum(path),
            overrides=overrides,
            min_score=min_score,
            reading={f.name: getattr(reader, f.name) for f in fields(reader) if f.repr},
            format=format,
            options=options,
            device=device,
        )

    def identity(self) -> str:
        """All that bears on the outputs. Skipping invalid records alters no finished file."""
        settings = asdict(self) | {"reading": {**self.reading, "skip_invalid": None}}
        del settings["model"], settings["device"]
        return json.dumps(settings, sort_keys=True, default=str)

    def plan(self, inputs: Sequence[str], out: Path, overwrite: bool) -> list[Task]:
        """Claim the folder, and list the files that are yet to be tagged, the largest first."""
        reader = Reader(**self.reading)
        ending = "".join(reader.registry.find("format", self.format).load().suffixes[:1])
        tasks = list(_tasks(inputs, reader, out.resolve(), ending))
        self._claim(out, tasks, overwrite)
        left = [task for task in tasks if not _is_done(task)]
        if len(left) < len(tasks):
            log.info(f"{len(tasks) - len(left):,} of {plural(len(tasks), 'file')} tagged already")
        if changed := [task for task in left if task.target.exists()]:
            log.warning(f"{plural(len(changed), 'input')} changed since, and will be tagged again.")
        return sorted(left, key=lambda task: -task.source.stat().st_size)

    def perform(self, task: Task) -> Outcome:
        """Runs in a worker, whose warnings would otherwise go unseen."""
        warnings = _Warnings()
        log.addHandler(warnings)
        try:
            self._tag(task)
        except (NerloomError, OSError) as error:
            return Outcome(task, warnings.lines, str(error))
        finally:
            log.removeHandler(warnings)
        return Outcome(task, warnings.lines)

    def _tag(self, task: Task) -> None:
        reader, key = Reader(**self.reading), f"{self.identity()} {self.device}"
        if (model := _models.get(key)) is None:
            _models.clear()
            model = _models[key] = load(
                self.model,
                device=self.device,
                overrides=self.overrides,
                min_score=self.min_score,
                registry=reader.registry,
            )
        remove(task.target)
        writer = Writer(task.target, self.format, self.options, True, reader.registry)
        documents = noting_mentions(reader.read(task.source))
        writer.write(model.stream(documents))

    def _claim(self, out: Path, tasks: Sequence[Task], overwrite: bool) -> None:
        record = out / RECORD
        if not record.is_file():
            if out.is_file() or any(not p.name.endswith(PARTIAL) for p in out.glob("*")):
                raise NerloomError(f"{out}: this is in use. Name a new or empty folder with -o.")
        elif overwrite:
            for task in tasks:
                remove(task.target)
            if self._differs(record) and any(out.rglob("[!.]*.*")):
                log.warning(f"{out} also holds other files' outputs, made with other settings.")
        elif self._differs(record):
            raise NerloomError(
                f"{out}: begun with another model or other settings. Start anew with --overwrite."
            )
        for draft in list(out.rglob(f".*{PARTIAL}")):
            remove(draft)
        with atomic(record) as draft:
            draft.write_text(self.identity(), "utf-8")

    def _differs(self, record: Path) -> bool:
        return record.read_text("utf-8") != self.identity()


def noting_mentions(documents: Iterator[Document]) -> Iterator[Document]:
    replaced = 0
    for document in documents:
        replaced += len(document.entities)
        yield document
    if replaced:
        log.warning(f"the output has the model's mentions, not the input's {replaced:,}.")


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


def _is_done(task: Task) -> bool:
    return task.target.exists() and task.target.stat().st_mtime >= task.source.stat().st_mtime


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []
        self.thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.lines.append(record.getMessage())
