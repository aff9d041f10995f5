"""What each output of a bulk job was made from, so that none is kept once it is stale.

An entry has an output's `source`, the hash of that `input`, whether invalid records were
`skipped`, and once the output is written its `size`. An output to be replaced is marked `stale`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import Layout
from nerloom.files.storage import PARTIAL, peek_json, remove, write_json
from nerloom.specs.fingerprint import Fingerprint, changes, content_hash, digest

FORMAT_VERSION = 2
RECORD = ".nerloom-job.json"
LAYOUT = Layout(lambda path: (path / RECORD).is_file())

Entry = dict[str, Any]


class Task(NamedTuple):
    source: Path
    target: Path
    id: str | None
    """What the ids of its documents are built from, if they have none."""


@dataclass
class Ledger:
    out: Path
    settings: Fingerprint
    reader: Reader
    entries: dict[str, Entry] = field(default_factory=dict)
    failures: int = 0

    @contextmanager
    def opened(self, tasks: Sequence[Task], overwrite: bool) -> Iterator[list[Task]]:
        """Enter the tasks, and yield those that are yet to be done."""
        before = upgrade(peek_json(self.out / RECORD), self.out)
        if (changed := changes(before["settings"], self.settings)) and not overwrite:
            raise NerloomError(
                f"{self.out}: begun with another model or other settings ({', '.join(changed)}). "
                "Start again with --overwrite."
            )
        self.entries = {name: e | _stale(bool(changed)) for name, e in before["outputs"].items()}
        if changed and self.entries.keys() - map(self._name, tasks):
            log.warning(f"{self.out} also holds other files' outputs, made with other settings.")
        left = [task for task in tasks if self._enter(task, overwrite)]
        if len(left) < len(tasks):
            log.info(f"{len(tasks) - len(left):,} of {plural(len(tasks), 'file')} tagged already")
        if not overwrite and (stale := sum(task.target.exists() for task in left)):
            log.warning(f"{plural(stale, 'output')} will be made again, being stale or incomplete.")
        self.save()
        try:
            yield left
        finally:
            remove(*self.out.rglob(f".*{PARTIAL}"))
            if left and self.failures == len(left):  # as after a typo: the folder is as it was
                self.settings, self.entries = before["settings"], before["outputs"]
            self.save()

    def finish(self, task: Task) -> None:
        entry = self.entries[self._name(task)]
        entry.pop("stale", None)
        entry["size"] = size_of(task.target)

    def save(self) -> None:
        record = {"settings": self.settings, "outputs": self.entries}
        write_json(self.out / RECORD, {"format_version": FORMAT_VERSION, **record})

    def _enter(self, task: Task, overwrite: bool) -> bool:
        """Returns whether the task is yet to be done."""
        now: Entry = {"source": str(task.source), "input": None}
        with suppress(OSError):  # the task will fail, and name the file
            now["input"] = content_hash([task.source, *self.reader.companions([task.source])])
        name, exists = self._name(task), task.target.exists()
        if exists and not overwrite:
            if self._is_done(task, self.entries.get(name), now):
                self.entries[name] |= now
                return False
            if (size := size_of(task.target)) and size != self.entries[name].get("size", size):
                remove(aside := task.target.with_name(f".{task.target.name}.changed"))
                task.target.rename(aside)  # it may hold corrections
                log.warning(f"{task.target} was changed since, and is kept as {aside.name}.")
        self.entries[name] = now | {"skipped": self.reader.skip_invalid} | _stale(exists)
        return True

    def _is_done(self, task: Task, before: Entry | None, now: Entry) -> bool:
        if before is None:
            raise NerloomError(f"{task.target}: no job wrote this. Replace it with --overwrite.")
        source, content = ((now | before)[key] for key in ("source", "input"))
        if content != now["input"] and source != now["source"] and Path(source).exists():
            raise NerloomError(
                f"{task.target} holds the mentions of {source}, and {task.source} would replace "
                "them. Name another folder with -o, or give --overwrite."
            )
        lacks_records = before.get("skipped") and not self.reader.skip_invalid
        if content != now["input"] or before.get("stale") or lacks_records:
            return False
        size = size_of(task.target)
        is_as_written = "input" in before and size == before.get("size", size or None)
        return is_as_written or self._has_whole_text(task)

    def _has_whole_text(self, task: Task) -> bool:
        """True of an output that was corrected by hand, but not of one that was cut short."""
        output = Reader(format=self.settings["format"], registry=self.reader.registry)
        try:
            sides = self.reader.read(task.source), output.read(task.target)
            given, written = ("".join(w for d in side for w in d.text.split()) for side in sides)
        except NerloomError:
            return False
        return given == written

    def _name(self, task: Task) -> str:
        return task.target.relative_to(self.out).as_posix()


def upgrade(record: dict[str, Any], out: Path) -> dict[str, Any]:
    """The ledger of any release in today's format."""
    if record.get("format_version", 1) > FORMAT_VERSION:
        raise NerloomError(f"{out}: written by a later nerloom. Upgrade nerloom.")
    if "format_version" in record:
        return record
    # The first release entered no outputs. The second gave each a digest of its settings.
    found = dict.fromkeys(file.relative_to(out).as_posix() for file in out.rglob("[!.]*"))
    entries = record.pop("outputs", found)
    outputs: dict[str, Entry] = {
        name: {} if entry is None else entry | _stale(entry.pop("settings", "") != digest(record))
        for name, entry in entries.items()
    }
    return {"settings": record and {"only": [], "sections": [], **record}, "outputs": outputs}


def _stale(is_stale: bool) -> Entry:
    return {"stale": True} if is_stale else {}


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())
